// The text of --help.
#pragma once

#include <string>
#include <vector>

#include "base/cli/command.h"

namespace causal::cli {

std::string overview_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

// An option as it is typed, as in "-o, --output FILE".
std::string option_synopsis(const Option& option);

}  // namespace causal::cli
