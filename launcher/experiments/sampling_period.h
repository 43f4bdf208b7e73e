// How often threads are sampled. Without perf events the scheduler's tick decides instead.
#pragma once

#include <algorithm>

#include "delay/time.h"

namespace causal::experiments {

inline constexpr Duration kShortestPeriod = 750us;
inline constexpr Duration kLongestPeriod = 3ms;

// A sample takes a few microseconds on most machines, and thirty in a virtual machine within another. Samples stretch
// computing but not timers, so they must stay near 1.5% of the time for the sake of truth as well as of cost.
constexpr Duration period_for(Duration sample_cost) {
  return std::clamp<Duration>(64 * sample_cost, kShortestPeriod, kLongestPeriod);
}

}  // namespace causal::experiments
