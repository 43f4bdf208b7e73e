#include "analysis/activity.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace causal::analysis {
namespace {

constexpr double kChanceWeight = 2;  // In experiments: how far the variance is shrunk towards that of sampling alone.
constexpr std::size_t kFewestToBeEven = 8;

// False if the run was killed long after it last wrote its samples.
bool has_samples(const profile::Run& run, std::size_t place) {
  return profile::entry_of(run.runtime.baselines, place).count() > 0 &&
         (run.from_coz || run.runtime.time * 2 >= run.slices.back().start);
}

std::optional<Activity::Overall> overall_activity(const Selection& comparisons) {
  const profile::TargetId target = comparisons.front()->observation->slice->target;
  double count = 0;
  double time = 0;
  double baseline_time = 0;
  double baselines = 0;
  const profile::Run* previous = nullptr;
  for (const Comparison* one : comparisons) {
    const profile::Run* run = one->observation->run;
    const std::size_t place = one->observation->place;
    if (run == std::exchange(previous, run) || !has_samples(*run, place)) continue;
    const auto samples = run->samples.find(target);
    if (samples == run->samples.end()) continue;
    count += samples->second.count;
    time += as_double(samples->second.time);
    baseline_time += as_double(profile::entry_of(samples->second.baseline_time, place));
    // The experiments' activity is measured without stalls, so this must be too.
    baselines += as_double(profile::entry_of(run->runtime.baselines, place)) *
                 (run->from_coz ? 1 : 1 - one->reference.stalled_share);
  }
  if (count == 0 || time == 0) return std::nullopt;
  const double period = time / count;
  baseline_time = std::max(baseline_time, period / 2);
  return Activity::Overall{baseline_time / baselines, period / baseline_time};
}

// By the largest gap between the experiments' positions and evenly spaced ones.
bool is_spread_evenly(const Selection& comparisons) {
  std::vector<double> positions;
  for (const Comparison* one : comparisons) positions.push_back(one->observation->position);
  std::sort(positions.begin(), positions.end());
  const auto count = static_cast<double>(positions.size());
  double rank = 0.5;
  return count >= kFewestToBeEven && std::all_of(positions.begin(), positions.end(), [&](double position) {
           return std::abs(position - rank++ / count) <= 0.05 + 1 / count;
         });
}

bool is_whole_run(const Comparison* one) { return one->observation->run->slices.size() == 1; }

}  // namespace

Activity measure_activity(const Selection& comparisons, bool only_target) {
  double ran = 0;
  double unhurried = 0;
  for (const Comparison* one : comparisons) {
    ran += as_double(one->observation->slice->selected_time);
    unhurried += one->unhurried;
  }
  if (unhurried <= 0) return {};
  const auto count = static_cast<double>(comparisons.size());
  const double period = sampling_period(comparisons);
  Activity activity{.observed = ran / unhurried, .overall = overall_activity(comparisons)};

  double squares = 0;
  for (const Comparison* one : comparisons) {
    squares += std::pow(one->activity - activity.observed, 2) * one->unhurried / unhurried * count;
  }
  const double likely = std::max(activity.observed, activity.overall ? activity.overall->value : 0);
  const double chance = likely * period * count / unhurried * std::max(0.25, 1 - likely);
  activity.variance = (kChanceWeight * chance + squares) / (kChanceWeight + count - 1);
  if (!activity.overall) return activity;

  // Coz selects a line only while it runs, so its experiments are never even, and never understate it.
  const bool from_coz = comparisons.front()->observation->run->from_coz;
  const double ratio = activity.overall->value * unhurried / std::max(ran, period / 2);
  const double gap = std::log(ratio);
  const bool even = only_target || std::all_of(comparisons.begin(), comparisons.end(), is_whole_run) ||
                    (std::abs(gap) < std::log(kLargestPhaseFactor) && is_spread_evenly(comparisons));
  if (from_coz ? ratio >= 1 : even) {
    activity.overall.reset();
    return activity;
  }

  // None of a gap within the noise is applied, and nearly all of one twice as large.
  const double expected_samples = std::max(ran, activity.overall->value * unhurried) / period;
  const double noise = 2 * std::sqrt(activity.overall->relative_variance + 1 / expected_samples);
  const double tolerance = std::max(kActivityTolerance, noise);
  if (std::abs(gap) <= tolerance) return activity;
  const double applied = 1 - std::pow(tolerance / gap, 4);
  activity.factor = std::min(kLargestPhaseFactor, std::exp(gap * applied));
  activity.factor_variance = applied * applied * activity.overall->relative_variance;
  if (ratio > kLargestPhaseFactor) activity.untested = activity.overall->value - activity.factor * activity.observed;
  return activity;
}

}  // namespace causal::analysis
