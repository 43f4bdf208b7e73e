// The program and what it starts: when a run of it is over, and how it is ended.
#pragma once

#include "base/process/child.h"
#include "run/local/binaries.h"
#include "run/local/clock.h"
#include "run/local/segments.h"

namespace causal::run {

class ProcessTree {
 public:
  // With `follows_daemons`, a run lasts as long as any process with code in scope does.
  ProcessTree(Segments& segments, Binaries& binaries, bool follows_daemons)
      : segments_(segments), binaries_(binaries), follows_daemons_(follows_daemons) {}

  // Runs a shell command to its end, outside the run. Throws Error if it fails. False if the user interrupted it.
  bool prepare(const std::string& command);
  void start(const process::Launch& launch);
  // Sleeps until then, or less. False once this run is over.
  bool wait_until(Instant time);
  // Whether the job has been stopped, as by Ctrl-Z, since the last call.
  bool take_stopped() { return child_->take_stopped(); }

  // Asks the program to end, and waits until it has. Returns its exit if it had ended by itself.
  process::Exit terminate();
  // Waits for the program to end by itself.
  process::Exit wait_for_exit();

  // How and when the latest run ended, if it has.
  const std::optional<process::Exit>& exit() const { return exit_; }
  Instant ended() const { return ended_; }
  unsigned runs() const { return runs_; }
  bool is_interrupted() const { return is_interrupted_; }

 private:
  bool has_worthy_descendants(Instant time);
  void wait_for_end(bool of_all, const char* state);

  Segments& segments_;
  Binaries& binaries_;
  const bool follows_daemons_;
  std::optional<process::Child> child_;
  std::optional<process::Exit> exit_;
  Instant ended_, next_roll_call_;
  unsigned runs_ = 0;
  bool is_interrupted_ = false;
  bool has_told_of_daemon_ = false;
};

}  // namespace causal::run
