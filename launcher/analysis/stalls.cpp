#include "analysis/stalls.h"

#include <algorithm>
#include <set>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr std::ptrdiff_t kBaselinesOnEachSide = 3;
constexpr std::size_t kFewestToJudge = 5;

struct Relative {
  const Observation* slice;
  double cost;  // As a multiple of that of the baselines around it.
};

// Finite even for a slice of Coz's that saw no visit.
double cost_of(const Observation& one) { return one.time / std::max(one.seen->work, 0.5); }

double quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

// About four standard deviations above the median, by the quartiles, which a few wild values do not move.
double outlier_limit(const std::vector<double>& values) {
  return quantile(values, 0.5) + 3 * (quantile(values, 0.75) - quantile(values, 0.25));
}

// By target, with the baselines under none. The upper median is used, so that the start of a slower phase is no stall.
std::map<std::optional<profile::TargetId>, std::vector<Relative>> relative_costs(const Series& series) {
  std::map<std::size_t, std::vector<const Observation*>> streams;
  for (const Observation& one : series) {
    if (one.is_baseline()) streams[one.stream].push_back(&one);
  }
  for (auto& [stream, baselines] : streams) std::ranges::stable_sort(baselines, {}, &Observation::when);
  std::map<std::optional<profile::TargetId>, std::vector<Relative>> costs;
  for (const Observation& one : series) {
    const std::vector<const Observation*>& baselines = streams[one.stream];
    const auto before = std::ranges::lower_bound(baselines, one.when, {}, &Observation::when);
    const auto after = std::ranges::upper_bound(baselines, one.when, {}, &Observation::when);
    std::vector<double> near;
    for (auto at = before; at != baselines.begin() && before - at < kBaselinesOnEachSide;)
      near.push_back(cost_of(**--at));
    for (auto at = after; at != baselines.end() && at - after < kBaselinesOnEachSide;) near.push_back(cost_of(**at++));
    if (const double usual = near.size() < 2 ? 0 : quantile(near, 0.5); usual > 0)
      costs[one.is_baseline() ? std::nullopt : std::optional(one.slice->target)].push_back(
          {&one, cost_of(one) / usual});
  }
  return costs;
}

// How much slower each slice is than the group's median slope would have it be. Few slices are taken to gain nothing.
std::vector<double> excesses(const std::vector<Relative>& group) {
  std::vector<double> slopes;
  slopes.reserve(group.size());
  for (const auto& [slice, cost] : group) slopes.push_back(slice->is_baseline() ? 0 : (1 - cost) / slice->speedup());
  const double slope = group.size() < kFewestToJudge ? 0 : quantile(slopes, 0.5);
  std::vector<double> result;
  result.reserve(group.size());
  for (const auto& [slice, cost] : group) result.push_back(cost - 1 + slope * slice->speedup());
  return result;
}

}  // namespace

SteadySeries without_stalls(const Series& series) {
  auto groups = relative_costs(series);
  if (groups[std::nullopt].size() < kFewestToJudge) return {series};
  const double least = std::max(tuning::kLeastStall, outlier_limit(excesses(groups[std::nullopt])));
  std::set<const Observation*> stalls;
  double stalled = 0;
  double all = 0;
  for (const auto& [target, group] : groups) {
    const std::vector<double> excess = excesses(group);
    const double limit = group.size() < kFewestToJudge ? least : std::max(least, outlier_limit(excess));
    for (std::size_t i = 0; i < group.size(); ++i) {
      all += group[i].slice->time;
      if (excess[i] <= limit) continue;
      stalls.insert(group[i].slice);
      stalled += group[i].slice->time * std::min(excess[i] / group[i].cost, 1.0);
    }
  }
  const bool take_much = stalls.size() > 2 && stalled > tuning::kMostStalledShare * all;
  // Coz goes on measuring while no work is done, as at the end of each run. Its phase factor allows for that time.
  const bool from_coz = series.front().run->from_coz;
  if (!from_coz && (stalls.size() > tuning::kMostStalls || take_much)) return {series};
  SteadySeries steady{{}, stalled / all};
  for (const Observation& one : series) {
    if (!stalls.contains(&one)) steady.series.push_back(one);
  }
  return steady;
}

}  // namespace causal::analysis
