#include "analysis/finding.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"
#include "analysis/knee.h"
#include "analysis/percentiles.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr double kBaselineWeight = 2;  // Degrees of freedom, of the baselines' noise as a guess at the experiments'.
constexpr double kUsualGain = 0.1;
constexpr double kPickedReach = 1.6;  // Widens an interval to allow for its step being the best of twenty.

constexpr Step kOrigin{0, {0, Interval{0, 0}}};

Borrowed borrow(const Scatter& own, const Scatter& pooled, double baseline_degrees) {
  const double weight = std::clamp(baseline_degrees + pooled.degrees, 1.0, tuning::kMostBorrowed);
  return {own.ratio(pooled.ratio(1, kBaselineWeight), weight), weight, baseline_degrees};
}

// `scale` has an error of its own, with this relative variance.
Estimate scaled(const Estimate& estimate, double scale, double variance) {
  Estimate result{estimate.value * scale};
  if (estimate.reach)
    result.reach = std::hypot(*estimate.reach * scale, kNormalReach * result.value * std::sqrt(variance),
                              tuning::kOwnDisturbance * result.value);
  return result;
}

Bounded bounded(const Estimate& estimate, double further_up = 0) {
  if (!estimate.reach) return {estimate.value};
  return {estimate.value, Interval{estimate.value - *estimate.reach, estimate.value + *estimate.reach + further_up}};
}

Bounded clamped(Bounded gain, double most) {
  const auto clamp = [&](double value) { return std::clamp(value, tuning::kWorstLoss, most); };
  gain.value = clamp(gain.value);
  if (gain.interval) gain.interval = {clamp(gain.interval->low), clamp(gain.interval->high)};
  return gain;
}

// No more than the whole of a cost can go away.
Bounded as_gain(const Bounded& gain) { return clamped(gain, 1); }

// An estimate above `most` is off by at least its excess, so its interval reaches that much further down. The upper end
// stays: a real change also spares caches, which no sample shows.
Bounded lowered_to(Bounded gain, double most) {
  const double excess = std::max(gain.value - most, 0.0);
  gain.value = std::min(gain.value, most);
  if (gain.interval) gain.interval->low -= excess;
  return as_gain(gain);
}

double width(const Bounded& gain) { return gain.interval ? gain.interval->high - gain.interval->low : HUGE_VAL; }

}  // namespace

Evidence::Evidence(profile::TargetId target, std::vector<Comparison> comparisons, bool only_target)
    : target_(target),
      comparisons_(std::move(comparisons)),
      only_target_(only_target),
      all_(all_of(comparisons_)),
      cells_(by_speedup(all_)),
      activity_(measure_activity(all_, only_target)) {
  for (const Selection& cell : cells_) scatter_ += scatter_of(cell, fitted(1));
}

std::optional<Evidence> Evidence::half(std::size_t parity) const {
  std::vector<Comparison> kept = comparisons_;
  std::erase_if(kept, [&](const Comparison& one) { return one.observation->block % 2 != parity; });
  if (kept.size() < tuning::kFewestInHalf) return std::nullopt;
  return Evidence(target_, std::move(kept), only_target_);
}

// `scale` turns the estimate into a gain at `speedup`.
Bounded Evidence::corrected(const Estimate& estimate, double scale, double speedup) const {
  Estimate gain = scaled(estimate, scale * activity_.factor, activity_.factor_variance);
  if (comparisons_.size() == 1) gain.reach.reset();
  return bounded(gain, speedup * activity_.untested);
}

std::optional<Bounded> Evidence::fitted_gain(double knee, double speedup, const Borrowed& noise) const {
  const std::optional<Estimate> fit = regress(all_, fitted(knee), noise);
  return fit ? std::optional(corrected(*fit, speedup, speedup)) : std::nullopt;
}

Curve Evidence::curve(const Borrowed& noise) const {
  Curve steps = {kOrigin};
  for (const Selection& cell : cells_) {
    const double speedup = cell.front()->speedup();
    const std::optional<Estimate> estimate = regress(cell, {activity_}, noise);
    if (estimate) steps.push_back({speedup, as_gain(corrected(*estimate, speedup, speedup)), cell.size()});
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

void Evidence::find_best(Finding& finding, const Borrowed& noise) const {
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
    if (surely <= std::max(to_beat, 0.0) + tuning::kLeastGain) continue;
    finding.best_gain = step.gain;
    finding.best_speedup = step.speedup;
    finding.levels_off_at.reset();
  }
}

Judgement weigh(Finding finding) {
  const Bounded& best = finding.best_gain;
  const double count = finding.slowdown ? HUGE_VAL : static_cast<double>(finding.experiments);
  finding.verdict = Verdict::kNotEnoughData;
  if (!best.interval || count < 2) {
    const double likely = best.value * count / (count + 2);
    return {std::move(finding), {likely > 0 ? Tier::kUntested : Tier::kNothing, likely}};
  }
  Standing standing{Tier::kSupported, best.interval->low};
  if (best.interval->low > 0 && best.value >= tuning::kLeastGain) {
    finding.verdict = Verdict::kGain;
  } else if (best.interval->high < 0 && best.value <= -tuning::kLeastContention && count >= 3) {
    finding.verdict = Verdict::kContention;
    standing = {Tier::kContention, best.interval->high};
  } else if (best.interval->high < tuning::kNegligibleGain) {
    finding.verdict = Verdict::kNoGain;
    standing = {Tier::kNothing, best.value};
  } else {
    // The estimate, shrunk towards nothing by its own noise.
    const double error = width(best) / (2 * kNormalReach);
    standing = {best.value > 0 ? Tier::kPossible : Tier::kNothing, best.value / (1 + std::pow(error / kUsualGain, 2))};
  }
  return {std::move(finding), standing};
}

std::optional<Judgement> Evidence::judge(const Scatter& pooled, const Baselines& baselines,
                                         profile::PointKind kind) const {
  const Borrowed noise = borrow(scatter_, pooled, baselines.degrees());
  const std::optional<Estimate> slope = regress(all_, fitted(1), noise);
  if (!slope) return std::nullopt;
  Finding finding{.slope = clamped(corrected(*slope, 1, 1), HUGE_VAL),
                  .experiments = comparisons_.size(),
                  .phase_factor = activity_.factor,
                  .curve = curve(noise),
                  .id = target_};
  if (kind == profile::PointKind::kLatency) finding.percentiles = percentile_curves(baselines);
  find_best(finding, noise);
  // A speedup saves no more time than it takes out of its target. A latency can fall by more, as a queue shortens.
  if (kind == profile::PointKind::kThroughput)
    finding.best_gain = lowered_to(finding.best_gain, activity_.most * finding.curve.back().speedup);
  BySpeedups& own = finding.speedups.emplace(BySpeedups{finding.slope, std::nullopt, finding.best_gain});
  if (slope->error) own.slope_error = *slope->error * activity_.factor + activity_.untested / 2;
  return weigh(std::move(finding));
}

}  // namespace causal::analysis
