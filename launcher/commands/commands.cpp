#include "commands/commands.h"

namespace causal::commands {

std::vector<cli::Command> all() {
  std::vector<cli::Command> commands;
  commands.push_back(report());
  commands.push_back(plot());
  commands.push_back(heap());
  commands.push_back(bench_command());
  commands.push_back(tlb_command());
  commands.push_back(split_lock_command());
  return commands;
}

}  // namespace causal::commands
