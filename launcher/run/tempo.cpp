#include "run/tempo.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/distributions.h"
#include "run/tuning.h"

namespace causal::run {

Tempo::Tempo(bool has_fixed_targets)
    : shortest_lead_in_(has_fixed_targets ? tuning::kShortestFixedLeadIn : tuning::kShortestLeadIn) {}

SliceLength Tempo::length(Duration elapsed, const Meter::Point& pace) const {
  const Duration unit = std::clamp(elapsed / 2000, shortest_lead_in_, tuning::kLongestUsualLeadIn);
  // A window opens at a visit, so a slow point's lead-in is a whole round in any case.
  const Duration lead_in = std::max({unit, shortest_lead_in_ * (1 << doublings_), 2 * pace.latency});
  return {doublings_ > 0 ? lead_in : 0ns, lead_in,
          std::max({unit * 5 / 2, lead_in, std::min<Duration>(3 * pace.interval, 100ms)})};
}

bool Tempo::Transient::shows(double value) {
  constexpr int kFewest = 3;
  constexpr int kMost = 40;
  if (count_ == kMost) *this = {};
  ++count_;
  sum_ += value;
  squares_ += value * value;
  if (count_ < kFewest) return false;
  const double mean = sum_ / count_;
  const double error = std::sqrt(std::max(squares_ / count_ - mean * mean, 0.0) / (count_ - 1));
  return std::abs(mean) >
         std::max(tuning::kLeastTransient, analysis::t_quantile(tuning::kSureTransient, count_ - 1) * error);
}

void Tempo::saw_baseline(const Reading& reading, double stopped_before) {
  if (reading.is_paced) return;
  bool is_moving = drift_.shows(reading.drift);
  const Baseline last = std::exchange(last_[reading.point], {reading.cost, stopped_before});
  if (const double more = stopped_before - last.stopped_before; last.cost > 0 && std::abs(more) > 0.1)
    is_moving = carry_over_.shows(std::copysign(1.0, more) * std::log(reading.cost / last.cost)) || is_moving;
  if (!is_moving) return;
  is_unsettled_ = doublings_ == tuning::kMostDoublings;
  doublings_ = std::min(doublings_ + 1, tuning::kMostDoublings);
  drift_ = carry_over_ = {};
}

}  // namespace causal::run
