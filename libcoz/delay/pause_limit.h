// Keeps one thread's stalls within a limit. Pauses in a row would add up to one stall, so the thread must earn the
// right to pause again: each moment that it goes unpaused earns two. Pure.
#pragma once

#include <algorithm>

#include "delay/time.h"

namespace causal::delay {

class PauseLimit {
 public:
  // For how long a pause that begins now may last. A part of the limit is left for the sample that goes before it.
  Duration allowed(Instant now, Duration limit) const { return std::max(limit * 9 / 10 - used_at(now), Duration{}); }

  void paused(Instant from, Instant until) {
    used_ = used_at(from) + (until - from);
    until_ = until;
  }

 private:
  Duration used_at(Instant now) const { return std::max(used_ - 2 * (now - until_), Duration{}); }

  Duration used_{};
  Instant until_;
};

}  // namespace causal::delay
