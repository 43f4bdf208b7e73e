// How long a slice is. Pure.
//
// Short slices give first answers soonest and cancel drift best, so a run begins with them. They lengthen as it goes
// on, and when a queue that a speedup filled or emptied is seen to be still moving after the lead-in.
#pragma once

#include <map>
#include <optional>

#include "run/meter.h"

namespace causal::run {

struct SliceLength {
  Duration rest{};  // With no speedup, between two experiments. A smaller speedup would drain a queue only slowly.
  Duration lead_in{};
  Duration window{};
};

class Tempo {
 public:
  explicit Tempo(bool has_fixed_targets);

  // `pace` is the point whose visits open and close the slice.
  SliceLength length(Duration elapsed, const Meter::Point& pace) const;

  // `stopped_before` is the share of the slice before it for which the world stood still.
  void saw_baseline(const Reading& reading, double stopped_before);

  int doublings() const { return doublings_; }
  // Even the longest lead-in is too short.
  bool is_unsettled() const { return is_unsettled_; }

 private:
  // A relative difference between costs that is zero on average, unless a queue is moving.
  class Transient {
   public:
    // True once the recent values clearly differ from zero.
    bool shows(double value);

   private:
    int count_ = 0;
    double sum_ = 0;
    double squares_ = 0;
  };

  struct Baseline {
    double cost = 0;
    double stopped_before = 0;
  };

  Duration shortest_lead_in_;
  int doublings_ = 0;
  bool is_unsettled_ = false;
  std::map<std::size_t, Baseline> last_;  // By point.
  Transient drift_;                       // From a baseline's first half to its second.
  Transient carry_over_;                  // From a baseline that follows a small speedup to one that follows a large.
};

}  // namespace causal::run
