// From a command as it was typed to its words and its parameters' values.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cli/command.h"
#include "tools/bench/results.h"

namespace causal::bench {

inline constexpr std::size_t kMostCommands = 10'000;

struct SplitCommand {
  cli::Words words;  // With quotes and backslashes removed, as a shell would. Nothing is expanded.
  bool open_quote = false;
};

SplitCommand split_command(std::string_view text);

// Replaces each {NAME}. Other braces stay, and a value is never searched in its turn.
std::string substitute(std::string_view text, const Parameters& parameters);

// Split at commas; \, and \\ are a comma and a backslash.
cli::Words list_values(std::string_view list);

// In exact decimal steps. Throws Error.
cli::Words scan_values(const std::string& first, const std::string& last, const std::optional<std::string>& step);

}  // namespace causal::bench
