// Brings a thread's account up to date, on the way into the runtime and out of it.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

// A call's return address and depth tell most paths to it apart, at a fraction of the cost of walking the stack.
inline delay::Site site_in(const Thread& thread, std::uint64_t return_address, const void* frame) {
  const std::uintptr_t depth = thread.stack.high - reinterpret_cast<std::uintptr_t>(frame);
  return delay::site_of(delay::mix(thread.role, return_address),
                        depth < thread.stack.high - thread.stack.low ? depth : 0);
}

// Accounts for everything up to now, which it returns.
Instant catch_up(Guard& guard);

// The time since the thread last caught up was the profiler's own, on the CPU or off it.
// Beyond `most` it was waiting for a CPU, which other threads were using.
void discount_until_now(Guard& guard, Duration most);

// Makes the thread's earnings known, just after it has caught up.
void commit(Guard& guard);

// Catches up, commits and pays.
void settle(Guard& guard);
// The same, and also pays for what other threads are still earning: the thread is about to wake or wait for one.
Instant settle_before_touching(Guard& guard);

// The last step before the thread goes back to the program.
void begin_stretch(Guard& guard, delay::Site site);

}  // namespace causal::runtime
