// The clock that the launcher shares with the runtime.
#pragma once

#include "delay/time.h"

namespace causal::run {

inline Instant real_time() { return std::chrono::steady_clock::now(); }

}  // namespace causal::run
