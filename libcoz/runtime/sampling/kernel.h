// The kernel's clocks, read past anything that interposes on libc.
#pragma once

#include <ctime>

#include "delay/time.h"
#include "kernel/system_call.h"
#include "runtime/sampling/processor.h"

namespace causal::runtime {

inline Duration to_duration(const timespec& time) { return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec); }
inline timespec to_timespec(Duration time) { return {time / 1s, (time % 1s).count()}; }

// libc's own clock_gettime, which needs no system call. Set when the process joins.
using ClockReader = int (*)(clockid_t, timespec*);
inline constinit ClockReader libc_clock_gettime = nullptr;

inline Instant now() {
  timespec time;
  libc_clock_gettime(CLOCK_MONOTONIC, &time);
  return Instant(to_duration(time));
}

inline Duration read_clock(clockid_t clock) {
  timespec time{};
  kernel(SYS_clock_gettime, clock, &time);
  return to_duration(time);
}

}  // namespace causal::runtime
