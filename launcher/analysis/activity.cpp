#include "analysis/activity.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/distributions.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr double kChanceWeight = 2;  // In experiments: how far the variance is shrunk towards that of sampling alone.

struct Overall {
  double value = 0;
  double relative_variance = 0;
};

// False if the run was killed long after it last wrote its samples.
bool has_samples(const profile::Run& run, std::size_t place) {
  return profile::entry_of(run.runtime.baselines, place).count() > 0 && run.runtime.time * 2 >= run.slices.back().start;
}

std::optional<Overall> overall_activity(const Selection& comparisons) {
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
    baselines += as_double(profile::entry_of(run->runtime.baselines, place));
  }
  if (count == 0 || time == 0) return std::nullopt;
  const double period = time / count;
  baseline_time = std::max(baseline_time, period / 2);
  return Overall{baseline_time / baselines, period / baseline_time};
}

bool is_whole_run(const Comparison* one) { return one->observation->run->slices.size() == 1; }

}  // namespace

Activity measure_activity(const Selection& comparisons, bool only_target) {
  // Each experiment counts as it does in the slope.
  const auto weight_of = [](const Comparison* one) { return one->speedup() * one->speedup() * one->unhurried; };
  double weights = 0, weight_squares = 0, ran = 0, unhurried = 0;
  for (const Comparison* one : comparisons) {
    weights += weight_of(one);
    weight_squares += std::pow(weight_of(one), 2);
    ran += weight_of(one) * one->activity;
    unhurried += one->unhurried;
  }
  if (weights <= 0) return {};
  Activity activity{.observed = ran / weights};
  const std::optional<Overall> overall = overall_activity(comparisons);

  const auto count = static_cast<double>(comparisons.size());
  double squares = 0;
  for (const Comparison* one : comparisons)
    squares += std::pow(one->activity - activity.observed, 2) * weight_of(one) / weights * count;
  const double likely = std::max(activity.observed, overall ? overall->value : 0);
  const double chance = likely * sampling_period(comparisons) * count / unhurried * std::max(0.25, 1 - likely);
  activity.variance = (kChanceWeight * chance + squares) / (kChanceWeight + count - 1);
  const double overall_variance = overall ? overall->relative_variance + std::pow(tuning::kActivityMismatch, 2) : 0;
  // Coz's samples miss waits, and much of the time in libraries.
  if (overall && std::ranges::none_of(comparisons, [](auto* one) { return one->observation->run->from_coz; }))
    activity.most = std::min(1.0, likely * (1 + kNormalReach * std::sqrt(overall_variance)));
  if (!overall || only_target || std::ranges::all_of(comparisons, is_whole_run)) return activity;

  // Each of the two counts by how well it is known. A gap that their errors do not explain is a phase, and adds to the
  // error of what was observed.
  const double overall_error = overall_variance * overall->value * overall->value;
  const double luck = activity.variance * weight_squares / (weights * weights);
  const double gap = overall->value - activity.observed;
  const double observed_error = std::max(luck, gap * gap - overall_error);
  const double weight = observed_error / (observed_error + overall_error);
  const double best_guess = activity.observed + weight * gap;
  if (activity.observed > 0) {
    activity.weight = weight;
    activity.factor = std::min(best_guess / activity.observed, tuning::kLargestPhaseFactor);
    activity.factor_variance = weight * overall_error / (best_guess * best_guess) * weight;
  }
  activity.untested = std::max(best_guess - activity.factor * activity.observed, 0.0);
  return activity;
}

}  // namespace causal::analysis
