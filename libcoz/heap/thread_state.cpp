#include "heap/thread_state.h"

#include <mutex>
#include <utility>

#include "heap/handshake.h"
#include "kernel/system_call.h"

namespace causal::heap {

namespace {

void drop_memo(ThreadState& state, PrivateMemory& memory) {
  memory.give_back(std::exchange(state.memo, nullptr), 1);
  state.walks = 0;
}

}  // namespace

void ThreadState::forget_stacks(PrivateMemory& memory) {
  tallies_by_hash.clear(memory);
  dead_ends.clear(memory);
  drop_memo(*this, memory);
}

// Checking a few in turn keeps a thread's start cheap, and the abandoned states a small share of all.
ThreadState* ThreadStates::find_abandoned() {
  constexpr int kChecks = 8;
  const pid_t process = getpid();
  for (int check = 0; check < kChecks && first_ != nullptr; ++check) {
    ThreadState* const state = next_to_check_ != nullptr ? next_to_check_ : first_.load();
    next_to_check_ = state->next;
    if (kernel(SYS_tgkill, process, state->owner, 0) == -ESRCH) return state;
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
  drop_memo(*state, memory);  // It would read the stack of the thread that has ended.
  state->owner = static_cast<pid_t>(kernel(SYS_gettid));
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
