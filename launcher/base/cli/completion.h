// Scripts that complete commands, options and their values in a shell.
#pragma once

#include <string>
#include <vector>

#include "base/cli/command.h"

namespace causal::cli {

std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);

}  // namespace causal::cli
