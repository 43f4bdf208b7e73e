#include "experiments/tempo.h"

#include <algorithm>
#include <cmath>

namespace causal::experiments {
namespace {

constexpr int kLeastDrifts = 5;
constexpr int kMostDrifts = 40;
constexpr int kMostStretch = 32;
constexpr double kLeastSuspiciousChange = 0.08;

}  // namespace

SliceLength Tempo::length(Duration elapsed, Duration interval, Duration latency) const {
  const Duration unit = std::clamp<Duration>(elapsed / 2000, least_lead_in_, 50ms);
  // A window opens at a visit, so a slow point's lead-in is a whole round in any case.
  const Duration lead_in = std::max({unit, least_lead_in_ * stretch_, 2 * latency});
  return {lead_in, std::max({unit * 5 / 2, lead_in, std::min<Duration>(3 * interval, 100ms)})};
}

bool Tempo::accepts_baseline(std::size_t point, double cost, double drift) {
  Level& level = levels_.try_emplace(point, Level{cost}).first->second;
  const double change = cost / level.cost - 1;
  if (suspect_) {
    // If the cost is back where it was, it was a queue and not a new phase. Noise may do that once, but seldom twice.
    if (cost > (*suspect_ + level.cost) / 2) strikes_ += 1;
    if (strikes_ > 1.4) lengthen();
    suspect_.reset();
  } else {
    strikes_ *= 0.7;
    if (-change > std::max(kLeastSuspiciousChange, 4 * level.usual_change)) {
      suspect_ = cost;
      return false;
    }
    note_drift(drift);
  }
  level.usual_change += (std::abs(change) - level.usual_change) / 8;
  level.cost = cost;
  return true;
}

void Tempo::note_drift(double drift) {
  ++drifts_;
  drift_sum_ += drift;
  drift_squares_ += drift * drift;
  if (drifts_ < kLeastDrifts) return;
  const double mean = drift_sum_ / drifts_;
  const double error = std::sqrt(std::max(drift_squares_ / drifts_ - mean * mean, 0.0) / (drifts_ - 1));
  if (std::abs(mean) > std::max(0.025, 3.5 * error)) lengthen();
  if (drifts_ == kMostDrifts) drifts_ = 0, drift_sum_ = drift_squares_ = 0;
}

void Tempo::lengthen() {
  is_unsettled_ = stretch_ == kMostStretch;
  stretch_ = std::min(2 * stretch_, kMostStretch);
  strikes_ = 0;
  drifts_ = 0;
  drift_sum_ = drift_squares_ = 0;
}

}  // namespace causal::experiments
