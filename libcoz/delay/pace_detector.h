// Tells a thread that sleeps until the next beat of a fixed schedule from one that sleeps for a length of time.
// The first wakes at the same real times whatever is sped up, which the virtual clock alone would count as a gain.
#pragma once

#include "delay/time.h"

namespace causal::delay {

class PaceDetector {
 public:
  // True while the steps between deadlines are much steadier than the lengths of the sleeps.
  bool sleeps(Instant from, Instant until) {
    const Duration step = until - deadline_;
    const Duration length = until - from;
    blend(step_change_, step - step_);
    blend(length_change_, length - length_);
    deadline_ = until;
    step_ = step;
    length_ = length;
    return 3 * step_change_ < length_change_;
  }

 private:
  // One missed beat must not outweigh many steady ones.
  static void blend(Duration& average, Duration change) {
    average += (std::min<Duration>(std::chrono::abs(change), 4 * average + 1us) - average) / 8;
  }

  Instant deadline_;
  Duration step_{}, length_{};
  Duration step_change_{}, length_change_{};
};

}  // namespace causal::delay
