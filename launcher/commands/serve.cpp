#include "base/files/installation.h"
#include "base/process/child.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "injection/injection.h"
#include "protocol/service.h"
#include "run/local/preflight.h"

namespace causal::commands {
namespace {

// A service that cannot be profiled must still start.
int serve_program(const cli::Words& words) {
  const run::Program program = run::Program::named(words, "serve");
  process::Launch launch{program.path, program.arguments};
  const injection::Preload preload(installed_file("lib/libcoz.so"));
  if (const auto obstacle = injection::obstacle(program.path, program.executable)) {
    terminal::print_warning(obstacle->cause, obstacle->remedy + " It runs, but cannot be attached to.");
  } else {
    launch.settings = preload.settings(program.executable);
    launch.settings.push_back(std::string(protocol::kServiceVariable) + "=1");
  }
  process::become(launch);
}

}  // namespace

cli::Command serve() {
  return {
      .name = "serve",
      .summary = "Start a service at full speed, so that `causal attach` can profile it later",
      .usage = "--- PROGRAM [ARGS...]",
      .examples = {"causal serve --- ./server --port 8080"},
      .takes_program = true,
      .execute = serve_program,
  };
}

}  // namespace causal::commands
