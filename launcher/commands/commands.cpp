#include "commands/commands.h"

namespace causal::commands {

std::vector<cli::Command> all() {
  std::vector<cli::Command> commands;
  commands.push_back(run());
  commands.push_back(serve());
  commands.push_back(attach());
  commands.push_back(report());
  commands.push_back(plot());
  commands.push_back(points());
  commands.push_back(doctor());
  commands.push_back(bench());
  commands.push_back(tlb());
  commands.push_back(split_lock());
  commands.push_back(heap());
  return commands;
}

}  // namespace causal::commands
