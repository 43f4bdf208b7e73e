#include "heap/thread_state.h"

#include <mutex>

#include "heap/handshake.h"

namespace causal::heap {

// Checking a few in turn keeps a thread's start cheap, and the abandoned states a small share of all.
ThreadState* ThreadStates::find_abandoned() {
  constexpr int kChecks = 8;
  const pid_t process = getpid();
  for (int check = 0; check < kChecks && first_ != nullptr; ++check) {
    ThreadState* const state = next_to_check_ != nullptr ? next_to_check_ : first_.load();
    next_to_check_ = state->next;
    if (tgkill(process, state->owner, 0) != 0 && errno == ESRCH) return state;
  }
  return nullptr;
}

ThreadState* ThreadStates::acquire(PrivateMemory& memory) {
  const std::lock_guard hold(lock_);
  ThreadState* state = find_abandoned();
  if (state == nullptr) {
    state = memory.take<ThreadState>();
    if (state == nullptr) return nullptr;
    state->next = first_;
    first_ = state;
  }
  state->owner = gettid();
  state->bounds = unwind::current_stack_bounds();
  state->random = mix(mix(0, state->owner), shared::monotonic_time());
  return state;
}

std::int64_t ThreadStates::total_footprint() const {
  std::int64_t total = 0;
  for (const ThreadState* state = first_; state != nullptr; state = state->next) total += state->footprint;
  return total;
}

}  // namespace causal::heap
