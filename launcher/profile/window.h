// A part of each run, in real time since it began.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "profile/records.h"

namespace causal::profile {

struct Window {
  std::optional<double> from;  // In seconds.
  std::optional<double> to;

  bool is_whole_run() const { return !from && !to; }

  // How much of the time from `start` to `end` is inside, from 0 to 1.
  double share_of(Nanoseconds start, Nanoseconds end) const {
    const double first = std::chrono::duration<double>(start).count();
    const double last = std::chrono::duration<double>(end).count();
    const double inside = std::min(last, to.value_or(last)) - std::max(first, from.value_or(first));
    if (last <= first) return inside >= 0 ? 1 : 0;
    return std::max(0.0, inside) / (last - first);
  }
};

}  // namespace causal::profile
