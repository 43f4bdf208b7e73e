#include "base/cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace causal::cli {
namespace {

constexpr std::size_t kWidth = 100;

std::string row(const std::string& term, const std::string& meaning, std::size_t indent) {
  std::string text;
  std::string line = "  " + term;
  std::istringstream words(meaning);
  bool first = true;
  for (std::string word; words >> word; first = false) {
    if (first ? line.size() >= indent : line.size() + word.size() >= kWidth) {
      text += line + '\n';
      line.clear();
    }
    if (line.size() < indent) line.resize(indent, ' ');
    line += ' ' + word;
  }
  return text + line + '\n';
}

}  // namespace

std::string option_synopsis(const Option& option) {
  if (!option.names.starts_with('-')) return option.value;
  std::string text;
  for (const char c : option.names) text += c == ',' ? ", " : std::string(1, c);
  if (!option.choices.empty()) return fmt::format("{} {}", text, fmt::join(option.choices, "|"));
  return option.needs_value() ? text + ' ' + option.value : text + option.value;
}

std::string overview_help(const std::vector<Command>& commands) {
  std::string text = "causal predicts what making a line of code faster would gain.\n\n";
  text += "Usage: causal COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += row(command.name, command.summary, 14);
  text += "\nExample:\n  causal run --- ./app\n  causal plot\n\n";
  return text + "`causal COMMAND --help` describes a command; `causal --version` prints the version.\n";
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("{}\n\nUsage: causal {} {}\n\nOptions:\n", command.summary, command.name, command.usage);
  for (const Option& option : command.options) text += row(option_synopsis(option), option.help, 32);
  text += row("-h, --help", "Print this help.", 32);
  return text + fmt::format("\nExamples:\n  {}\n", fmt::join(command.examples, "\n  "));
}

}  // namespace causal::cli
