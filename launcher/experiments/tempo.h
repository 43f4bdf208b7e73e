// How long a slice is. Pure.
//
// Short slices give first answers soonest and cancel drift best, so a run begins with them. They lengthen as it goes
// on, and when queues are seen to be still settling after the lead-in.
#pragma once

#include <algorithm>
#include <cmath>

#include "delay/time.h"

namespace causal::experiments {

struct SliceLength {
  Duration lead_in{};
  Duration window{};
};

class Tempo {
 public:
  // With few targets there is no search to hurry.
  explicit Tempo(bool few_targets) : least_lead_in_(few_targets ? 16ms : 4ms) {}

  // `interval` and `latency` are those of the point that sets the pace.
  SliceLength length(Duration elapsed, Duration interval, Duration latency) const {
    const Duration unit = std::clamp<Duration>(elapsed / 200, least_lead_in_, 50ms);
    // A window opens at a visit, so a slow point's lead-in is a whole round in any case.
    const Duration lead_in = std::max(unit * stretch_, 2 * latency);
    return {lead_in, std::max({unit * 5 / 2, lead_in, std::min<Duration>(3 * interval, 100ms)})};
  }

  // A baseline that follows a speedup costs more, or less, in its second half than in its first.
  void baseline_drifted(double drift) {
    ++count_;
    sum_ += drift;
    squares_ += drift * drift;
    if (count_ < kLeastBaselines) return;
    const double mean = sum_ / count_;
    const double error = std::sqrt(std::max(squares_ / count_ - mean * mean, 0.0) / (count_ - 1));
    const bool is_unsettled = std::abs(mean) > std::max(0.025, 3.5 * error);
    if (is_unsettled && stretch_ < kMostStretch) stretch_ *= 2;
    is_unsettled_ = is_unsettled && stretch_ == kMostStretch;
    if (is_unsettled || count_ == kMostBaselines) count_ = 0, sum_ = 0, squares_ = 0;
  }

  // Even the longest lead-in is too short.
  bool is_unsettled() const { return is_unsettled_; }

 private:
  static constexpr int kLeastBaselines = 5;
  static constexpr int kMostBaselines = 40;
  static constexpr int kMostStretch = 32;

  Duration least_lead_in_;
  int stretch_ = 1;
  bool is_unsettled_ = false;
  int count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace causal::experiments
