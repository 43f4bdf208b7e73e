// The kernel, reached without libc: sanitizers, the user's preloads and our own wrappers all interpose on libc.
#pragma once

#include <sys/syscall.h>

#include <ctime>
#include <type_traits>

#include "delay/time.h"
#include "sampling/processor.h"

namespace causal::runtime {

template <class T>
long as_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else {
    return static_cast<long>(value);
  }
}

template <class... Arguments>
long kernel(long number, Arguments... arguments) {
  return system_call(number, as_word(arguments)...);
}

// For calls that return an address. Null on failure.
inline void* address_from(long result) {
  return result < 0 && result > -4096 ? nullptr : reinterpret_cast<void*>(result);
}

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
