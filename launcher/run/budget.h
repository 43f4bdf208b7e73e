// Decides when a program must rest from being profiled, so that it loses no more than its budget. Pure.
//
// The run goes in bursts. Each may spend a tenth of what ten seconds allow, and the rest after it pays for that.
#pragma once

#include <deque>

#include "delay/time.h"
#include "profile/records.h"

namespace causal::run {

class Budget {
 public:
  static constexpr Duration kWindow = 10s;

  // `share` is of the throughput, over any window.
  Budget(double share, Instant start);

  // Told at each poll. `lost` is the subject's own reckoning, and `visits` those of a point that is counted in rests.
  struct Interval {
    Instant end;
    bool is_rest = false;
    Duration lost{};
    std::uint64_t visits = 0;
  };
  void add(const Interval& interval);

  // The burst should end once its slices have.
  bool is_spent() const { return balance_ < 0ns; }
  // It must end at once.
  bool is_at_limit() const;
  bool has_room_for_burst() const;

  // The share of their time that slices which last this long, all together, may cost beyond their samples.
  double most_lost_in(Duration length) const;

  profile::Spending spending() const;

 private:
  struct Totals {
    Duration time{};
    double visits = 0;
  };

  Duration of_window(double part) const { return scaled(kWindow, share_ * part); }
  std::optional<Duration> measured_loss() const;

  double share_;
  Instant now_;
  Duration balance_;
  Duration in_window_{}, in_burst_{}, reckoned_{};
  std::deque<std::pair<Instant, Duration>> losses_;  // Of the last window.
  Totals bursts_, rests_;
  bool is_resting_ = false;
};

}  // namespace causal::run
