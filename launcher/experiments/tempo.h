// How long a slice is. Pure.
//
// Short slices give first answers soonest and cancel drift best, so a run begins with them. They lengthen as it goes
// on, and when a queue that a speedup filled is seen to be still draining after the lead-in.
#pragma once

#include <map>
#include <optional>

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
  SliceLength length(Duration elapsed, Duration interval, Duration latency) const;

  // A baseline that is much faster than the one before may be a queue draining, and is then measured again in its
  // place. `drift` is by how much its second half cost more than its first.
  bool accepts_baseline(std::size_t point, double cost, double drift);
  bool wants_second_baseline() const { return suspect_.has_value(); }

  // Even the longest lead-in is too short.
  bool is_unsettled() const { return is_unsettled_; }

 private:
  struct Level {
    double cost = 0;
    double usual_change = 0.01;
  };

  void note_drift(double drift);
  void lengthen();

  Duration least_lead_in_;
  int stretch_ = 1;
  bool is_unsettled_ = false;
  std::map<std::size_t, Level> levels_;
  std::optional<double> suspect_;
  double strikes_ = 0;
  int drifts_ = 0;
  double drift_sum_ = 0;
  double drift_squares_ = 0;
};

}  // namespace causal::experiments
