// The commands of `causal`. Each is made in the file of its name.
#pragma once

#include <vector>

#include "base/cli/command.h"

namespace causal::commands {

cli::Command run();
cli::Command cargo_run();  // In cargo.cpp. It stands for `run` under `cargo causal`.
cli::Command serve();
cli::Command attach();
cli::Command report();
cli::Command plot();
cli::Command points();
cli::Command doctor();
cli::Command bench();
cli::Command tlb();
cli::Command split_lock();
cli::Command heap();

// In the order that the help lists them.
std::vector<cli::Command> all();

}  // namespace causal::commands
