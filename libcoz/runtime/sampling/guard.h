// The one way into the runtime. A function that takes a Guard cannot be interrupted by another that does.
#pragma once

#include <optional>

#include "runtime/sampling/thread.h"

namespace causal::runtime {

// While it lives, its thread is in the runtime, and signal handlers and wrappers keep out. It never spans a call of the
// program's, since an exception or a longjmp would pass it by.
class Guard {
 public:
  explicit Guard(Thread& entered, State afterwards = State::kInProgram)
      : thread(entered), account(entered.account), afterwards_(afterwards) {
    thread.state = State::kInRuntime;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  ~Guard() {
    thread.ignored_samples = 0;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread.state = afterwards_;
  }

  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  State afterwards() const { return afterwards_; }

  Thread& thread;
  delay::Account& account;

 private:
  State afterwards_;
};

// For a thread that is found to have left a call without returning through its wrapper, or to have been resting.
void recover(Guard& guard);

// From the program's code. Empty if the thread is not sampled, or if this is a handler or a part of libc that runs
// within the runtime or within a wrapped call. `frame` is the caller's own.
inline std::optional<Guard> enter(const void* frame, State afterwards = State::kInProgram) {
  Thread* thread = active_thread();
  if (thread == nullptr || thread->state == State::kInRuntime) return std::nullopt;
  if (thread->is_in_call() && frame < thread->call_frame) return std::nullopt;
  if (thread->is_in_call() || thread->sampling == Sampling::kResting) {
    Guard guard(*thread);
    recover(guard);
  }
  return std::optional<Guard>(std::in_place, *thread, afterwards);
}

}  // namespace causal::runtime
