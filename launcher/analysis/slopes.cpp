#include "analysis/slopes.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

Bounded bounded(double value, double reach) { return {value, Interval{value - reach, value + reach}}; }

}  // namespace

SumCheck check_sum(const SlowdownModel& model, const Posterior& losses) {
  Spread everything;
  for (std::size_t part = 0; part < model.parts().all().size(); ++part)
    everything[part] = model.parts().all()[part].activity;
  const Estimate sum = model.slope(losses, everything);
  const double reach = sum.reach.value_or(0);
  return {bounded(sum.value, reach), std::abs(sum.value - 1) - reach <= tuning::kMostMissedBySum};
}

Slopes find_slopes(const SlowdownModel& model, const Posterior& losses, profile::TargetKind kind) {
  const Parts& parts = model.parts();
  Slopes slopes;
  for (const auto& [id, spread] : parts.spreads(kind)) {
    const double activity = activity_of(spread);
    const double samples = parts.samples_of(id).count;
    if (!(activity > 0 && samples > 0)) continue;
    const Estimate estimate = model.slope(losses, spread);
    // A small target has a weight of its own too, of which the observations say next to nothing.
    const double unmeasured = tuning::kSpreadOfCode * std::min(activity, tuning::kNegligibleGain);
    const double inexact = std::hypot(kNormalReach / std::sqrt(samples), tuning::kSlopeMismatch) * estimate.value;
    slopes[id] = {bounded(estimate.value, std::hypot(estimate.reach.value_or(1), kNormalReach * unmeasured, inexact)),
                  activity, parts.by_thread(spread), parts.main_thread_of(spread)};
  }
  return slopes;
}

}  // namespace causal::analysis
