#include "base/cli/completion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "base/terminal/terminal.h"

namespace causal::cli {
namespace {

// Empty for the positional arguments.
Words spellings_of(const Option& option) {
  Words names;
  std::istringstream list(option.names.starts_with('-') ? option.names : "");
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

std::string zsh_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '[' || c == ']' || c == ':' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

std::string zsh_value(const Option& option) {
  if (!option.needs_value()) return "";
  const bool is_path = option.value == "FILE" || option.value == "DIR";
  const std::string action = !option.choices.empty() ? fmt::format("({})", fmt::join(option.choices, " "))
                             : is_path               ? "_files"
                                                     : " ";
  std::string values;
  for (int i = 0; i < option.values_per_use; ++i) values += fmt::format(":{}:{}", zsh_escaped(option.value), action);
  return values;
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  Words names;
  std::string values, options;
  for (const Command& command : commands) {
    names.push_back(command.name);
    Words flags{"--help"};
    if (command.takes_program) flags.emplace_back("---");
    for (const Option& option : command.options) {
      for (const std::string& flag : spellings_of(option)) {
        flags.push_back(flag);
        if (!option.choices.empty())
          values += fmt::format("    '{} {}') words='{}' ;;\n", command.name, flag, fmt::join(option.choices, " "));
      }
    }
    options += fmt::format("    {}) [[ $word == -* ]] && words='{}' ;;\n", command.name, fmt::join(flags, " "));
  }
  return fmt::format(R"(_causal() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words= earlier
  COMPREPLY=()
  if [[ $previous == --- || $previous == -- ]]; then
    [[ $word == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return 0
  fi
  for earlier in "${{COMP_WORDS[@]:0:COMP_CWORD}}"; do [[ $earlier == --- || $earlier == -- ]] && return 0; done
  case ${{COMP_WORDS[1]}} in
{}  esac
  case "${{COMP_WORDS[1]}} $previous" in
{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _causal causal
)",
                     options, values, fmt::join(names, " "));
}

std::string zsh_completion(const std::vector<Command>& commands) {
  Words names;
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(terminal::shell_quoted(command.name + ':' + command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const Option& option : command.options) {
      for (const std::string& flag : spellings_of(option)) {
        cases += " \\\n    " +
                 terminal::shell_quoted(fmt::format("*{}[{}]{}", flag, zsh_escaped(option.help), zsh_value(option)));
      }
    }
    cases += " \\\n    '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef causal
local -a commands_of_causal=({})
local separator=${{words[(i)(---|--)]}}
if ((CURRENT == 2)); then
  _describe command commands_of_causal
  return
elif ((separator < CURRENT)); then
  shift $separator words
  ((CURRENT -= separator))
  _normal
  return
fi
shift words
((CURRENT -= 1))
case $words[1] in
{}esac
)",
                     fmt::join(names, " "), cases);
}

}  // namespace causal::cli
