// A command as data. The parser, the help, the man page and the shell completions are all made from it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace causal::cli {

using Words = std::vector<std::string>;

struct Option {
  // Words* is repeatable, and keeps the values of every use in order.
  using Target = std::variant<bool*, std::string*, Words*, std::optional<std::string>*, std::optional<double>*,
                              std::optional<std::int64_t>*>;

  std::string names;  // "-o,--output"; without a dash, the positional arguments.
  // What the help calls the value, as in "FILE". FILE and DIR complete as paths, and a SIZE may have a unit, as in
  // 5MiB. One in brackets, as in "[=CODES]", may be left out, and is then read as kWithoutValue.
  std::string value;
  std::string help;  // One sentence, with the default if there is one.
  Target target;
  Words choices = {};  // If not empty, the only values allowed.
  int values_per_use = 1;

  static constexpr char kWithoutValue[] = "true";
  bool needs_value() const { return !value.empty() && !value.starts_with("[="); }
};

struct Command {
  std::string name;
  std::string summary;  // One line.
  std::string usage;    // What follows "causal NAME", as in "[OPTIONS] --- PROGRAM [ARGS...]".
  std::vector<Option> options;
  Words examples;  // Whole command lines.
  bool takes_program = false;
  // Gets the words after `---` or `--`, and returns the exit status. It owns what the options point to.
  std::function<int(const Words& program)> execute;
};

}  // namespace causal::cli
