// What a launcher knows of its program's life, whether it started the program or not.
#pragma once

#include <optional>

#include "base/process/child.h"
#include "delay/time.h"

namespace causal::run {

class Processes {
 public:
  virtual ~Processes() = default;

  // Sleeps until then, or less. False once this run is over.
  virtual bool wait_until(Instant time) = 0;
  // Whether the job has been stopped, as by Ctrl-Z, since the last call.
  virtual bool take_stopped() = 0;

  // How the latest run ended, if it has and that is known.
  virtual std::optional<process::Exit> exit() const = 0;
  // How many the launcher has started.
  virtual unsigned runs() const = 0;
  // The user asked for the run to end.
  virtual bool is_interrupted() const = 0;
};

}  // namespace causal::run
