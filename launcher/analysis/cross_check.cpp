#include "analysis/cross_check.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

Interval ends_of(const Bounded& gain) { return gain.interval.value_or(Interval{tuning::kWorstLoss, 1}); }

Bounded times(const Bounded& slope, double speedup) {
  const auto gain = [&](double value) { return std::clamp(value * speedup, tuning::kWorstLoss, 1.0); };
  return {gain(slope.value), Interval{gain(ends_of(slope).low), gain(ends_of(slope).high)}};
}

double reach_towards(const Bounded& gain, const Bounded& other) {
  return std::max(other.value > gain.value ? ends_of(gain).high - gain.value : gain.value - ends_of(gain).low, 1e-6);
}

// Each counts by how well it is known. `share` is that of the second.
Bounded blended(const Bounded& first, const Bounded& second, double share) {
  const double value = std::lerp(first.value, second.value, share);
  const auto reach = [&](double Interval::*end) {
    return std::hypot((1 - share) * (ends_of(first).*end - first.value), share * (ends_of(second).*end - second.value));
  };
  return {value, Interval{value - reach(&Interval::low), std::min(value + reach(&Interval::high), 1.0)}};
}

double share_of_second(double first_reach, double second_reach) {
  return first_reach * first_reach / (first_reach * first_reach + second_reach * second_reach);
}

bool is_gain(const Bounded& gain) { return ends_of(gain).low > 0; }
bool is_no_gain(const Bounded& gain) { return ends_of(gain).high < tuning::kNegligibleGain; }

// Slowing it costs, and speeding it up gains nothing. Paths are never exactly as long, so a negligible gain is none.
bool is_one_sided(const Finding& finding, const Bounded& slope) {
  const Bounded& sped = finding.best_gain;
  const Bounded slowed = times(slope, finding.curve.back().speedup);
  return finding.experiments >= tuning::kFewestForTie && (!is_gain(sped) || sped.value < tuning::kNegligibleGain) &&
         ends_of(sped).high < ends_of(slowed).low && is_gain(slowed) &&
         ends_of(sped).high < tuning::kTiedShare * slowed.value;
}

// The curve stops rising, which no slowdown can see. The slope then checks only the part before that.
void check_shaped(Finding& finding, const Bounded& slope) {
  const Bounded sped = finding.best_gain;
  const Bounded slowed = times(slope, finding.best_speedup);
  // A knee is found only to within a step, and a slowdown near it already meets the other path.
  const double slack =
      std::hypot(reach_towards(sped, slowed), reach_towards(slowed, sped)) + tuning::kSlackOfKnee * slope.value;
  finding.check = std::abs(sped.value - slowed.value) <= slack ? Check::kConfirmed
                  : sped.value < slowed.value                  ? Check::kAtMost
                                                               : Check::kDisputed;
}

// Where the two differ by more than their noise, one is wrong. A slope bounds a gain from above, so that is the larger.
void check_straight(Finding& finding, const Bounded& slope) {
  const Bounded sped = finding.best_gain;
  const Bounded slowed = times(slope, finding.best_speedup);
  const double gap = sped.value - slowed.value;
  const double of_sped = reach_towards(sped, slowed);
  const double of_slowed = reach_towards(slowed, sped);
  if (std::abs(gap) <= std::hypot(of_sped, of_slowed)) {
    finding.best_gain = blended(slowed, sped, share_of_second(of_slowed, of_sped));
    // Agreement that needs a doubt's allowance is none.
    const Bounded measured = finding.speedups.value_or(BySpeedups{}).gain;
    if (std::abs(gap) > std::hypot(reach_towards(measured, slowed), of_slowed)) {
      finding.check = Check::kDisputed;
    } else if ((is_gain(measured) && is_gain(slowed)) || (is_no_gain(measured) && is_no_gain(slowed))) {
      finding.check = Check::kConfirmed;
    }
    return;
  }
  const double share = gap < 0 ? share_of_second(std::max(of_slowed, -gap / 2), of_sped)
                               : share_of_second(of_slowed, std::max(of_sped, gap));
  if (gap < 0 && !is_gain(slowed)) return;  // Contention, which only a speedup shows.
  finding.check = gap < 0 ? Check::kAtMost : Check::kDisputed;
  const auto& [smaller, larger] = gap < 0 ? std::tie(sped, slowed) : std::tie(slowed, sped);
  finding.best_gain = {std::lerp(slowed.value, sped.value, share),
                       Interval{ends_of(smaller).low, std::max(ends_of(smaller).high, larger.value)}};
  // What costs when it is slowed does not also cost when it is sped up.
  if (gap < 0)
    finding.best_gain = {std::max(finding.best_gain.value, 0.0),
                         Interval{std::max(ends_of(smaller).low, 0.0), ends_of(finding.best_gain).high}};
}

}  // namespace

void cross_check(Finding& finding, const Bounded& slope, double activity) {
  finding.slowdown = finding.slope = slope;
  // One experiment has no interval of its own, but it can refute a slope.
  if (finding.speedups && finding.speedups->slope_error && !finding.best_gain.interval) {
    const double reach = tuning::kErrorsOfOneExperiment * *finding.speedups->slope_error * finding.best_speedup;
    const double value = finding.best_gain.value;
    const Bounded slowed = times(slope, finding.best_speedup);
    const bool has_stalled = value + reach < -slowed.value;
    if (value + reach < ends_of(slowed).low && !has_stalled)
      finding.best_gain.interval = {value - reach, value + reach};
  }
  if (!finding.speedups || !finding.best_gain.is_known()) {
    finding.best_speedup = 1;
    finding.levels_off_at.reset();
    finding.best_gain = times(slope, 1);
    return;
  }
  if (is_one_sided(finding, slope)) {
    // A path that is shorter than the longest has a slope too, once a dose makes it the longest.
    finding.check = slope.value >= tuning::kLeastWeightOfTie * std::min(activity, 1.0) ? Check::kTied : Check::kAtMost;
    return;
  }
  const bool is_shaped = finding.best_speedup < finding.curve.back().speedup;
  if (is_shaped && ends_of(finding.best_gain).low <= ends_of(slope).high) return check_shaped(finding, slope);
  check_straight(finding, slope);
}

bool meets_another_path(const Finding& finding) {
  if (finding.check == Check::kNone) return false;
  return finding.check == Check::kTied || finding.levels_off_at ||
         (finding.check == Check::kAtMost && is_no_gain(finding.best_gain));
}

void hold_to(Finding& finding, const Bounded& limit) {
  if (finding.check != Check::kNone || !finding.best_gain.interval) return;
  finding.best_gain.value = std::min(finding.best_gain.value, std::max(limit.value, 0.0));
  finding.best_gain.interval->low = std::min(finding.best_gain.interval->low, std::max(ends_of(limit).low, 0.0));
}

}  // namespace causal::analysis
