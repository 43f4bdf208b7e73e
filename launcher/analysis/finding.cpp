#include "analysis/finding.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"
#include "analysis/knee.h"
#include "analysis/percentiles.h"

namespace causal::analysis {
namespace {

constexpr double kMostBorrowed = 6;    // Degrees of freedom that the noise of other experiments is worth.
constexpr double kBaselineWeight = 2;  // And what the baselines' noise is worth, as a guess at the experiments'.
constexpr double kLeastGain = 0.005;
constexpr double kLeastContention = 0.01;
constexpr double kUsualGain = 0.1;
constexpr double kActivitySlack = 1.25;
constexpr double kPickedReach = 1.6;  // Widens an interval to allow for its step being the best of twenty.
// Sampling slows a program by about this much, and not every line alike. No number of experiments averages that out.
constexpr double kOwnDisturbance = 0.025;

constexpr Step kOrigin{0, {0, Interval{0, 0}}};

Borrowed borrow(const Scatter& own, const Scatter& pooled, double baseline_degrees) {
  const double weight = std::clamp(baseline_degrees + pooled.degrees, 1.0, kMostBorrowed);
  return {own.ratio(pooled.ratio(1, kBaselineWeight), weight), weight, baseline_degrees};
}

// `scale` has an error of its own, with this relative variance.
Estimate scaled(const Estimate& estimate, double scale, double variance) {
  Estimate result{estimate.value * scale};
  if (estimate.reach)
    result.reach = std::hypot(*estimate.reach * scale, kNormalReach * result.value * std::sqrt(variance),
                              kOwnDisturbance * result.value);
  return result;
}

Bounded bounded(const Estimate& estimate, double further_up = 0) {
  if (!estimate.reach) return {estimate.value};
  return {estimate.value, Interval{estimate.value - *estimate.reach, estimate.value + *estimate.reach + further_up}};
}

Bounded clamped(Bounded gain, double most) {
  const auto clamp = [&](double value) { return std::clamp(value, kWorstLoss, most); };
  gain.value = clamp(gain.value);
  if (gain.interval) gain.interval = {clamp(gain.interval->low), clamp(gain.interval->high)};
  return gain;
}

// No more than the whole of a cost can go away.
Bounded as_gain(const Bounded& gain) { return clamped(gain, 1); }

double width(const Bounded& gain) { return gain.interval ? gain.interval->high - gain.interval->low : HUGE_VAL; }

}  // namespace

Evidence::Evidence(std::vector<Comparison> comparisons, bool only_target)
    : comparisons_(std::move(comparisons)),
      usable_(usable(all_of(comparisons_))),
      cells_(by_speedup(all_of(comparisons_))),
      activity_(measure_activity(usable_, only_target)) {
  for (const Selection& cell : by_speedup(usable_)) scatters_.direct += scatter_of(cell, direct());
  if (activity_.observed > 0) scatters_.by_activity = scatter_of(usable_, {.by_activity = true});
}

// `scale` turns the estimate into a gain at `speedup`.
Bounded Evidence::corrected(const Estimate& estimate, double scale, double speedup) const {
  Estimate gain = scaled(estimate, scale * activity_.factor, activity_.factor_variance);
  if (comparisons_.size() == 1) gain.reach.reset();
  return bounded(gain, speedup * activity_.untested);
}

// A short slice catches more or fewer of the target's samples by chance, and gains in step with them. So the gain for
// each unit of activity, times the whole run's activity, is often known better than the gain itself.
std::optional<Bounded> Evidence::fitted_gain(double knee, double speedup, const Noise& noise) const {
  const std::optional<Estimate> plain = regress(usable_, direct(knee), noise.direct);
  if (!plain) return std::nullopt;
  const Bounded gain = corrected(*plain, speedup, speedup);
  if (!activity_.overall || !gain.interval || activity_.untested > 0 || from_coz()) return gain;
  const std::optional<Estimate> yield = regress(usable_, {knee, true}, noise.by_activity);
  if (!yield) return gain;
  const double variance = activity_.overall->relative_variance + std::pow(kActivityTolerance / kNormalReach, 2);
  const Bounded by_activity = bounded(scaled(*yield, speedup * activity_.overall->value, variance));
  return width(by_activity) < width(gain) ? by_activity : gain;
}

Curve Evidence::curve(const Noise& noise) const {
  Curve steps = {kOrigin};
  for (const Selection& cell : cells_) {
    const Selection kept = usable(cell);
    const double speedup = kept.front()->speedup();
    std::optional<Estimate> estimate = regress(kept, direct(), noise.direct);
    if (!estimate) continue;
    if (kept.front()->set_aside) estimate->reach.reset();
    steps.push_back({speedup, as_gain(corrected(*estimate, speedup, speedup)), kept.size()});
  }
  return steps;
}

std::optional<ByPercentile<Curve>> Evidence::percentile_curves(const Baselines& baselines) const {
  ByPercentile<Curve> curves;
  curves.fill({kOrigin});
  for (const Selection& cell : cells_) {
    const std::optional<ByPercentile<Estimate>> gains = percentile_gains(cell, baselines);
    const double speedup = cell.front()->speedup();
    for (std::size_t i = 0; gains && i < curves.size(); ++i) {
      curves.at(i).push_back({speedup, as_gain(corrected(gains->at(i), 1, speedup)), cell.size()});
    }
  }
  return curves.front().size() > 1 ? std::optional(std::move(curves)) : std::nullopt;
}

void Evidence::find_best(Finding& finding, const Noise& noise) const {
  const Curve& steps = finding.curve;
  const std::optional<double> knee = find_knee(steps);
  const bool seen_flat = knee && steps[steps.size() - 2].speedup >= *knee;
  if (seen_flat) finding.levels_off_at = knee;
  finding.best_speedup = finding.levels_off_at.value_or(steps.back().speedup);
  finding.best_gain =
      as_gain(fitted_gain(knee.value_or(1), knee.value_or(steps.back().speedup), noise).value_or(Bounded{}));

  // A curve of another shape, as one that rises and falls again, has a step that is clearly above the fit.
  for (const Step& step : steps) {
    if (!step.gain.interval || step.experiments < 3) continue;
    const double surely = step.gain.value - kPickedReach * (step.gain.value - step.gain.interval->low);
    const double to_beat = finding.best_gain.interval ? finding.best_gain.interval->high : finding.best_gain.value;
    if (surely <= std::max(to_beat, 0.0) + kLeastGain) continue;
    finding.best_gain = step.gain;
    finding.best_speedup = step.speedup;
    finding.levels_off_at.reset();
  }
}

Judgement Evidence::weigh(Finding finding, profile::PointKind kind) const {
  const Bounded& best = finding.best_gain;
  const auto count = static_cast<double>(usable_.size());
  // Our two experiments have the baselines beside them and the samples to vouch for them; Coz's have not.
  const bool enough = best.interval && count >= (from_coz() ? 3 : 2);
  if (!enough) {
    const double shrunk = best.value * count / (count + 2);
    const double likely =
        activity_.overall ? std::min(shrunk, finding.best_speedup * activity_.overall->value) : shrunk;
    return {std::move(finding), {likely > 0 ? Tier::kUntested : Tier::kNothing, likely}};
  }
  Standing standing{Tier::kSupported, best.interval->low};
  if (activity_.overall && kind == profile::PointKind::kThroughput && !from_coz()) {
    const double most =
        activity_.overall->value * (kActivitySlack + 2 * std::sqrt(activity_.overall->relative_variance));
    standing.score = std::min(standing.score, finding.best_speedup * most);
  }
  if (best.interval->low > 0 && best.value >= kLeastGain) {
    finding.verdict = Verdict::kGain;
  } else if (best.interval->high < 0 && best.value <= -kLeastContention && count >= 3) {
    finding.verdict = Verdict::kContention;
    standing = {Tier::kContention, best.interval->high};
  } else if (best.interval->high < kNegligibleGain) {
    finding.verdict = Verdict::kNoGain;
    standing = {Tier::kNothing, best.value};
  } else {
    // The estimate, shrunk towards nothing by its own noise.
    const double error = width(best) / (2 * kNormalReach);
    standing = {best.value > 0 ? Tier::kPossible : Tier::kNothing, best.value / (1 + std::pow(error / kUsualGain, 2))};
  }
  return {std::move(finding), standing};
}

std::optional<Judgement> Evidence::judge(const Scatters& pooled, const PointBaselines& baselines,
                                         profile::PointKind kind) const {
  const double degrees = baselines.near.steady.degrees();
  const Noise noise{borrow(scatters_.direct, pooled.direct, degrees),
                    borrow(scatters_.by_activity, pooled.by_activity, degrees)};
  const std::optional<Bounded> slope = fitted_gain(1, 1, noise);
  if (!slope) return std::nullopt;
  Finding finding{.slope = clamped(*slope, HUGE_VAL),
                  .experiments = comparisons_.size(),
                  .phase_factor = activity_.factor,
                  .curve = curve(noise)};
  if (kind == profile::PointKind::kLatency) finding.percentiles = percentile_curves(baselines.near.whole);
  find_best(finding, noise);
  return weigh(std::move(finding), kind);
}

}  // namespace causal::analysis
