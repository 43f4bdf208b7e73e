// Starts a program under the runtime, having said whatever is known beforehand to stand in the way.
#pragma once

#include "base/files/installation.h"
#include "injection/injection.h"
#include "run/local/monitor.h"

namespace causal::run {

class InjectedLaunch {
 public:
  // `companion` is a second library to preload.
  InjectedLaunch(const Program& program, const Options& options, LocalProgram& subject, Monitor& monitor,
                 const std::optional<std::filesystem::path>& companion = std::nullopt);

  const process::Launch& get() const { return launch_; }

 private:
  injection::Preload preload_{installed_file("lib/libcoz.so")};
  std::optional<injection::Preload> companion_;
  process::Launch launch_;
};

// What will make the profile empty or misleading. The note for a program that cannot be injected has the id "obstacle".
std::vector<profile::Note> foreseen_troubles(const Program& program, const Options& options,
                                             const std::vector<OpenBinary*>& in_scope);

}  // namespace causal::run
