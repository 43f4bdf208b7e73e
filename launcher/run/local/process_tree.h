// The program and what it starts: when a run of it is over, and how it is ended.
#pragma once

#include "run/local/binaries.h"
#include "run/local/clock.h"
#include "run/local/processes.h"
#include "run/local/segments.h"

namespace causal::run {

class ProcessTree final : public Processes {
 public:
  // With `follows_daemons`, a run lasts as long as any process with code in scope does.
  ProcessTree(Segments& segments, Binaries& binaries, bool follows_daemons)
      : segments_(segments), binaries_(binaries), follows_daemons_(follows_daemons) {}

  // Runs a shell command to its end, outside the run. Throws Error if it fails. False if the user interrupted it.
  bool prepare(const std::string& command);
  void start(const process::Launch& launch);
  bool wait_until(Instant time) override;
  bool take_stopped() override { return child_->take_stopped(); }

  // Asks the program to end, and waits until it has. Returns its exit if it had ended by itself.
  process::Exit terminate();
  // Waits for the program to end by itself.
  process::Exit wait_for_exit();

  std::optional<process::Exit> exit() const override { return exit_; }
  Instant ended() const { return ended_; }
  unsigned runs() const override { return runs_; }
  bool is_interrupted() const override { return is_interrupted_; }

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
