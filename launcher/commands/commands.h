// The commands of `causal`. Each is made in the file of its name.
#pragma once

#include <vector>

#include "cli/command.h"

namespace causal::commands {

cli::Command report();
cli::Command plot();
cli::Command heap();

cli::Command bench_command();
cli::Command tlb_command();
cli::Command split_lock_command();

// In the order that the help lists them.
std::vector<cli::Command> all();

}  // namespace causal::commands
