#include "base/cli/parser.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/cli/completion.h"
#include "base/cli/help.h"
#include "base/cli/man_page.h"
#include "base/error.h"

namespace causal::cli {
namespace {

// Splits off the program's own words, which must never be taken for our options.
Words take_program(Words& arguments) {
  const auto separator =
      std::find_if(arguments.begin(), arguments.end(), [](const auto& word) { return word == "---" || word == "--"; });
  if (separator == arguments.end()) return {};
  Words program(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());
  return program;
}

void declare(CLI::App& app, const Option& option) {
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.names, **flag);
    return;
  }
  if (option.value.starts_with("[=")) {
    app.add_flag(option.names, *std::get<std::string*>(option.target));
    return;
  }
  CLI::Option* added = std::visit([&](auto* target) { return app.add_option(option.names, *target); }, option.target);
  if (option.value == "SIZE") added->transform(CLI::AsSizeValue(true));
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  if (!option.names.starts_with('-')) return;
  if (std::holds_alternative<Words*>(option.target)) {
    added->type_size(option.values_per_use)->allow_extra_args(false);
  } else {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }
}

// The build makes the files that it installs with these.
std::optional<std::string> manual_named(const std::string& name, const std::vector<Command>& commands) {
  if (name == "--man") return man_page(commands, CAUSAL_VERSION);
  if (name == "--bash") return bash_completion(commands);
  if (name == "--zsh") return zsh_completion(commands);
  return std::nullopt;
}

int execute(const Command& command, Words arguments) {
  const Words program = command.takes_program ? take_program(arguments) : Words{};
  CLI::App app;
  for (const Option& option : command.options) declare(app, option);
  std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", command_help(command));
    return 0;
  } catch (const CLI::ParseError& error) {
    throw Error(error.what(),
                fmt::format("Usage: causal {0} {1}. See `causal {0} --help`.", command.name, command.usage),
                exit_status::kUsage);
  }
  return command.execute(program);
}

}  // namespace

int dispatch(const std::vector<Command>& commands, Words arguments) {
  if (arguments.size() == 2 && arguments[0] == "help") {
    if (const std::optional<std::string> text = manual_named(arguments[1], commands)) {
      fmt::print("{}", *text);
      return 0;
    }
    arguments = {arguments[1], "--help"};
  }
  const std::string name = arguments.empty() ? "" : arguments.front();
  if (name == "--version" || name == "-V") {
    fmt::print("causal {}\n", CAUSAL_VERSION);
    return 0;
  }
  if (name.empty() || name == "--help" || name == "-h" || name == "help") {
    fmt::print(name.empty() ? stderr : stdout, "{}", overview_help(commands));
    return name.empty() ? exit_status::kUsage : 0;
  }
  const auto command = std::find_if(commands.begin(), commands.end(), [&](const auto& c) { return c.name == name; });
  if (command == commands.end()) {
    throw Error(fmt::format("there is no command '{}'", name), "`causal --help` lists the commands.",
                exit_status::kUsage);
  }
  return execute(*command, {arguments.begin() + 1, arguments.end()});
}

}  // namespace causal::cli
