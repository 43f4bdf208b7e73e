#pragma once

#include <vector>

#include "base/cli/command.h"

namespace causal::cli {

// Parses the arguments that follow the program's own name, and executes the command that they select.
int dispatch(const std::vector<Command>& commands, Words arguments);

}  // namespace causal::cli
