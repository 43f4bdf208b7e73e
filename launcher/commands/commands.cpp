#include "commands/commands.h"

namespace causal::commands {

std::vector<cli::Command> all() {
  std::vector<cli::Command> commands;
  return commands;
}

}  // namespace causal::commands
