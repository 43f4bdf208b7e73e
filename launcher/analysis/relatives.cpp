#include "analysis/relatives.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/distributions.h"
#include "analysis/knee.h"
#include "analysis/parts.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using Role = profile::Slowdown::Role;

// With the standard error of Tukey and McLaughlin (1963). `values` must not be empty.
Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto cut = static_cast<std::ptrdiff_t>(tuning::kTrimmedShare * count);
  const double kept = count - 2 * static_cast<double>(cut);
  const double mean = std::accumulate(values.begin() + cut, values.end() - cut, 0.0) / kept;
  if (values.size() < 2) return {mean};
  const double lowest = values.begin()[cut];
  const double highest = values.rbegin()[cut];
  double squares = 0;
  for (const double value : values) squares += std::pow(std::clamp(value, lowest, highest) - mean, 2);
  return {mean, t_quantile(0.975, kept - 1) * std::sqrt(squares / (kept * (kept - 1)))};
}

Bounded with_interval(double value, std::optional<double> reach) {
  const auto gain = [](double share) { return std::clamp(share, tuning::kWorstLoss, 1.0); };
  if (!reach) return {gain(value)};
  const double whole = std::hypot(*reach, tuning::kOwnDisturbance * value);
  return {gain(value), Interval{gain(value - whole), gain(value + whole)}};
}

// Of a line through zero that turns flat at `knee`.
Bounded gain_at_knee(const Curve& curve, double knee) {
  double moment = 0;
  double information = 0;
  for (const Step& step : curve) {
    if (!step.gain.interval || step.speedup == 0) continue;
    const double weight = 1 / (std::pow((step.gain.interval->high - step.gain.interval->low) / 2, 2) + 1e-8);
    const double lever = std::min(step.speedup, knee) / knee;
    moment += weight * lever * step.gain.value;
    information += weight * lever * lever;
  }
  if (information == 0) return {curve.back().gain.value};
  return with_interval(moment / information, 1 / std::sqrt(information));
}

}  // namespace

Relatives::Relatives(const profile::Profile& profile, const Series& series) : profile_(profile), series_(series) {
  for (const profile::Run* run : runs_of(series)) {
    if (run->startup.ranks) gather(*run, series.front().seen->point);
  }
}

void Relatives::gather(const profile::Run& run, profile::PointId point) {
  const auto cost_in = [&](const auto& slice) {
    const auto seen = std::ranges::find(slice.measurements, point, &profile::Measurement::point);
    return seen != slice.measurements.end() && seen->work > 0 ? seen->time / seen->work : 0;
  };
  std::map<std::uint32_t, double> baselines, controls;
  for (const profile::Slice& slice : run.slices) baselines[slice.block] = cost_in(slice);
  for (const profile::Slowdown& slice : run.slowdowns) {
    if (slice.role != Role::kControl) continue;
    const double cost = controls[slice.block] = cost_in(slice);
    if (cost > 0 && baselines[slice.block] > 0) factors_[slice.dose].push_back(cost / baselines[slice.block]);
  }
  for (const profile::Slowdown& slice : run.slowdowns) {
    if (slice.role == Role::kRelative && cost_in(slice) > 0 && controls[slice.block] > 0)
      savings_[slice.pattern.front().target][slice.dose].push_back(1 - cost_in(slice) / controls[slice.block]);
  }
}

// It cannot cost more than its dose, nor less than that dose of the busiest thread's work.
std::optional<Control> Relatives::control() const {
  std::vector<double> ratios;
  for (const auto& [dose, factors] : factors_) {
    for (const double factor : factors) ratios.push_back((factor - 1) / dose);
  }
  if (ratios.size() < tuning::kFewestRelatives) return std::nullopt;
  const Parts parts(profile_, runs_of(series_), {}, profile_[series_.front().seen->point].name);
  double least = 0;
  for (const auto& [thread, spread] : parts.spreads(profile::TargetKind::kThread))
    least = std::max(least, std::min(parts.computing(spread), 1.0));
  const Estimate ratio = trimmed_mean(ratios);
  const Interval ends{ratio.value - ratio.reach.value_or(0), ratio.value + ratio.reach.value_or(0)};
  return Control{{ratio.value, ends},
                 ends.low <= 1 + tuning::kMostMissedByControl && ends.high >= least - tuning::kMostMissedByControl};
}

// Where some of the time was not slowed, a saving is a larger share of the control than it would be of the real job.
Curve Relatives::curve_of(const ByDose& savings) const {
  Curve curve{{0, {0, Interval{0, 0}}}};
  for (const auto& [dose, shares] : savings) {
    if (!factors_.contains(dose)) continue;
    const Estimate factor = trimmed_mean(factors_.at(dose));
    const Estimate saving = trimmed_mean(shares);
    const double scale = std::min(factor.value / (1 + dose), 1.0);
    std::optional<double> reach;
    if (saving.reach && factor.reach)
      reach = std::hypot(*saving.reach * scale, saving.value * *factor.reach / (1 + dose));
    curve.push_back(
        {std::round(1000 * dose / (1 + dose)) / 1000, with_interval(saving.value * scale, reach), shares.size()});
  }
  return curve;
}

std::vector<Judgement> Relatives::judge(profile::TargetKind kind) const {
  std::vector<Judgement> all;
  for (const auto& [target, savings] : savings_) {
    Finding finding{.target = profile_[target], .curve = curve_of(savings), .id = target};
    const Curve& curve = finding.curve;
    if (finding.target.kind != kind || curve.back().speedup == 0) continue;
    for (const Step& step : curve) finding.experiments += step.experiments;
    const std::optional<double> knee = find_knee(curve);
    if (knee && curve[curve.size() - 2].speedup >= *knee) finding.levels_off_at = knee;
    finding.best_speedup = finding.levels_off_at.value_or(curve.back().speedup);
    const double end = knee.value_or(curve.back().speedup);
    finding.best_gain = gain_at_knee(curve, end);
    finding.slope = {finding.best_gain.value / end};
    if (const auto& ends = finding.best_gain.interval) finding.slope.interval = {ends->low / end, ends->high / end};
    finding.speedups = {finding.slope, std::nullopt, finding.best_gain, true};
    all.push_back(weigh(std::move(finding)));
  }
  return all;
}

}  // namespace causal::analysis
