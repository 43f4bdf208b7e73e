#pragma once

#include <string>
#include <vector>

#include "base/cli/command.h"

namespace causal::cli {

// causal(1), in roff.
std::string man_page(const std::vector<Command>& commands, const std::string& version);

}  // namespace causal::cli
