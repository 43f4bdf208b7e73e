#include "analysis/comparison.h"

#include <algorithm>

namespace causal::analysis {
namespace {

constexpr double kUsualPeriod = 1e6;

}  // namespace

std::vector<Comparison> compare(const std::vector<const Observation*>& observations, const Baselines& baselines) {
  std::vector<Comparison> comparisons;
  for (const Observation* observation : observations) {
    const std::optional<Reference> reference = baselines.reference_for(*observation);
    if (!reference || reference->cost <= 0) continue;
    const double work = observation->seen->work;
    const double unhurried = as_double(observation->slice->duration) * work * reference->pace / observation->elapsed;
    const double activity = unhurried > 0 ? as_double(observation->slice->selected_time) / unhurried : 0;
    comparisons.push_back({observation, *reference, work * reference->cost, unhurried, activity});
  }
  return comparisons;
}

std::vector<Selection> by_speedup(Selection comparisons) {
  std::stable_sort(comparisons.begin(), comparisons.end(),
                   [](auto* a, auto* b) { return a->speedup() < b->speedup(); });
  std::vector<Selection> cells;
  for (const Comparison* one : comparisons) {
    if (cells.empty() || cells.back().front()->speedup() != one->speedup()) cells.emplace_back();
    cells.back().push_back(one);
  }
  return cells;
}

Selection all_of(const std::vector<Comparison>& comparisons) {
  Selection selection;
  for (const Comparison& one : comparisons) selection.push_back(&one);
  return selection;
}

double sampling_period(const Selection& comparisons) {
  double time = 0;
  double samples = 0;
  for (const Comparison* one : comparisons) {
    time += as_double(one->observation->slice->selected_time);
    samples += one->observation->slice->selected_samples;
  }
  return time > 0 && samples > 0 ? time / samples : kUsualPeriod;
}

}  // namespace causal::analysis
