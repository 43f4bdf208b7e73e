// Starts a program under the runtime, having said whatever is known beforehand to stand in the way.
#pragma once

#include "experiments/supervisor.h"
#include "process/injection.h"

namespace causal::experiments {

class InjectedLaunch {
 public:
  InjectedLaunch(const Program& program, Laboratory& laboratory, Supervisor& supervisor);

  const process::Launch& get() const { return launch_; }

 private:
  process::Preload preload_{process::installed_file("lib/libcoz.so")};
  process::Launch launch_;
};

// What will make the profile empty or misleading. The note for a program that cannot be injected has the id "obstacle".
std::vector<profile::Note> foreseen_troubles(const Program& program, const Question& question,
                                             const std::vector<OpenBinary*>& in_scope);

}  // namespace causal::experiments
