// Starts, changes and stops a thread's samples: ticks of a CPU timer at first, and perf events once it has lasted.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

// Also for a thread that has been resting.
void start_sampling(Guard& guard);
// Until a launcher wants samples again.
void rest(Guard& guard);
// For good: the thread runs on as if we were not there.
void stop_sampling(Thread& thread);

// Opens the perf events, or reopens them with a new period and the current breakpoints. Every signal must be blocked.
void open_perf_events(Guard& guard);
void open_perf_events_outside_handler(Guard& guard);

inline Duration sampling_period(const Thread& thread) {
  const Duration ordered = process.orders->period.get();
  return ordered > 0ns ? ordered : thread.account.period();
}

}  // namespace causal::runtime
