// Brings a thread's account up to date, on the way into the runtime and out of it.
#pragma once

#include "sampling/thread.h"

namespace causal::runtime {

// Marks the calling thread busy and returns it. Null if it is not sampled, or if the runtime is already at work below
// `frame`, the caller's own frame.
inline Thread* enter(const void* frame) {
  Thread* thread = active_thread();
  if (thread == nullptr || thread->busy) return nullptr;
  if (thread->call != nullptr && frame < thread->call) return nullptr;
  thread->busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (thread->call != nullptr) {  // An exception or a longjmp left it.
    thread->call = nullptr;
    thread->account.end_call();
  }
  return thread;
}

inline void leave(Thread& thread) {
  thread.ignored_samples = 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.busy = false;
}

// A call's return address and depth tell most paths to it apart, at a fraction of the cost of walking the stack.
inline delay::Site site_in(const Thread& thread, std::uint64_t return_address, const void* frame) {
  const std::uintptr_t depth = thread.stack.high - reinterpret_cast<std::uintptr_t>(frame);
  return delay::site_of(delay::mix(thread.role, return_address),
                        depth < thread.stack.high - thread.stack.low ? depth : 0);
}

inline Duration sampling_period(const Thread& thread) {
  const Duration ordered = process.orders->period.get();
  return ordered > 0ns ? ordered : thread.account.period();
}

// Accounts for everything up to now, which it returns.
Instant catch_up(Thread& thread);

// The time since the thread last caught up was the profiler's own, on the CPU or off it.
// Beyond `most` it was waiting for a CPU, which other threads were using.
void discount_until_now(Thread& thread, Duration most);

// Makes the thread's earnings known, just after it has caught up.
void commit(Thread& thread);

// Catches up and pays, also for what other threads are still earning: the thread is about to wake or wait for one.
Instant settle_before_touching(Thread& thread);

// Begins a stretch at `site`, and leaves the runtime.
void resume(Thread& thread, delay::Site site);

}  // namespace causal::runtime
