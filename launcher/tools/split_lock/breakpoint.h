// Catches one thread's next few executions of one instruction, with the registers from before it. The thread sees
// nothing: this is a perf event on a debug register, and it turns itself off.
#pragma once

#include <optional>
#include <vector>

#include "counters/ring.h"

namespace causal::split_lock {

class Breakpoint {
 public:
  // Nothing if the thread has ended, or has no debug register to spare.
  static std::optional<Breakpoint> set(pid_t thread, counters::Address code);

  // The executions since the last call.
  std::vector<counters::Sample> take();
  bool is_spent() const;

 private:
  Breakpoint(Descriptor event, counters::Ring ring) : event_(std::move(event)), ring_(std::move(ring)) {}

  Descriptor event_;
  counters::Ring ring_;
  std::size_t taken_ = 0;
};

}  // namespace causal::split_lock
