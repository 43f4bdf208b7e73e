#include "analysis/delivery.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/distributions.h"
#include "analysis/doubt_rules.h"
#include "profile/target.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kBlocks = 8;
constexpr std::size_t kFewestRunsForDrift = 3;
constexpr double kLeastSpeedup = 0.2;  // Less may be the machine's doing.
constexpr double kLeastShare = 0.01;

struct Sums {
  double work = 0;
  double time = 0;
};

TargetCost cost_of(const PointReport& point, const profile::KnownTarget* target) {
  const auto found = target != nullptr ? point.target_costs.find(target->location) : point.target_costs.end();
  return found != point.target_costs.end() ? found->second : TargetCost{};
}

// The fitted curve is a line through zero, which may turn flat.
Bounded predicted_at(const Finding& finding, double speedup) {
  const double scale = std::min(speedup, finding.levels_off_at.value_or(1)) / finding.best_speedup;
  const auto scaled = [&](double gain) { return std::min(1.0, gain * scale); };
  const Interval ends = finding.best_gain.interval.value_or(Interval{});
  return {scaled(finding.best_gain.value), Interval{scaled(ends.low), scaled(ends.high)}};
}

std::pair<std::string, std::string> function_of(const profile::KnownTarget& target) {
  return {std::string(profile::base_name(profile::source_place(target).file)), target.function};
}

}  // namespace

// Neighbouring slices err alike, so the error is taken from whole runs, or else from long blocks of slices.
std::optional<Bounded> measure_cost(const Series& series) {
  std::vector<const Observation*> baselines;
  std::map<const profile::Run*, std::size_t> runs;
  for (const Observation& one : series) {
    if (!one.is_baseline()) continue;
    baselines.push_back(&one);
    runs.try_emplace(one.run, runs.size());
  }
  const bool by_run = runs.size() >= kFewestRunsForDrift;
  std::vector<Sums> groups(by_run ? runs.size() : std::min(kBlocks, baselines.size()));
  Sums all;
  for (std::size_t i = 0; i < baselines.size(); ++i) {
    for (Sums* sums : {&all, &groups[by_run ? runs[baselines[i]->run] : i * groups.size() / baselines.size()]}) {
      sums->work += baselines[i]->seen->work;
      sums->time += baselines[i]->time;
    }
  }
  if (groups.size() < 2 || all.work <= 0 || all.time <= 0) return std::nullopt;
  const double cost = all.time / all.work;
  const auto count = static_cast<double>(groups.size());
  double squares = 0;
  for (const Sums& group : groups) squares += std::pow(group.time - cost * group.work, 2);
  const double noise = t_quantile(0.975, count - 1) * std::sqrt(squares * count / (count - 1)) / all.work;
  const double reach = std::hypot(noise, by_run ? 0 : cost * kDriftBetweenRuns / std::sqrt(2.0));
  return Bounded{cost, Interval{cost - reach, cost + reach}};
}

std::optional<double> slowed_by(const Series& series) {
  std::map<std::pair<const profile::Run*, std::size_t>, Sums> baselines;
  for (const Observation& one : series) {
    if (!one.is_baseline()) continue;
    baselines[{one.run, one.place}].work += one.seen->work;
    baselines[{one.run, one.place}].time += one.elapsed;
  }
  double needed = 0;
  double taken = 0;
  for (const auto& [key, sums] : baselines) {
    const auto& [run, place] = key;
    if (place >= run->runtime.visits.size() || sums.work <= 0) continue;
    needed += run->runtime.visits[place] * sums.time / sums.work;
    taken += as_double(profile::entry_of(run->runtime.in_blocks, place));
  }
  return taken > 0 ? std::optional(std::max(0.0, 1 - needed / taken)) : std::nullopt;
}

std::map<std::string, TargetCost> measure_target_costs(const profile::Profile& profile, const Series& series,
                                                       profile::TargetKind kind) {
  std::map<std::pair<const profile::Run*, std::size_t>, Sums> paces;
  for (const Observation& one : series) {
    if (!one.is_baseline()) continue;
    paces[{one.run, one.place}].work += one.seen->work;
    paces[{one.run, one.place}].time += one.elapsed;
  }
  std::map<std::string, TargetCost> costs;
  double visits = 0;
  for (const auto& [key, pace] : paces) {
    const auto& [run, place] = key;
    visits += as_double(profile::entry_of(run->runtime.baselines, place)) * pace.work / pace.time;
    for (const auto& [target, samples] : run->samples) {
      if (profile[target].kind != kind || samples.time.count() == 0) continue;
      const double time = as_double(profile::entry_of(samples.baseline_time, place));
      TargetCost& cost = costs[profile[target].location];
      cost.per_visit += time;
      cost.samples += samples.count * time / as_double(samples.time);
    }
  }
  if (visits <= 0) return {};
  for (auto& [location, cost] : costs) cost.per_visit /= visits;
  return costs;
}

std::optional<Bounded> delivered_gain(const PointReport& now, const PointReport& before) {
  if (!now.cost || !now.cost->interval || !before.cost || !before.cost->interval) return std::nullopt;
  const double ratio = now.cost->value / before.cost->value;
  const double reach =
      std::hypot(now.cost->interval->high / now.cost->value - 1, before.cost->interval->high / before.cost->value - 1);
  if (reach >= 1) return std::nullopt;
  return Bounded{1 - ratio, Interval{1 - ratio * std::exp(reach), 1 - ratio * std::exp(-reach)}};
}

std::vector<Change> find_changes(const PointReport& now, const PointReport& before,
                                 const std::vector<Counterparts>& targets) {
  if (now.target_costs.empty()) return {};
  // Lines that are gone count as replaced by the new lines of their function.
  std::map<std::pair<std::string, std::string>, std::pair<double, double>> rewritten;
  for (const auto& [was, is] : targets) {
    if (is == nullptr) rewritten[function_of(*was)].first += cost_of(before, was).per_visit;
    if (was == nullptr) rewritten[function_of(*is)].second += cost_of(now, is).per_visit;
  }
  std::map<std::string_view, const Finding*> findings;
  for (const Finding& finding : before.targets) findings[finding.target.location] = &finding;
  std::vector<Change> changes;
  for (const auto& [was, is] : targets) {
    const TargetCost old = cost_of(before, was);
    if (old.per_visit <= 0 || old.samples <= 0 || !findings.contains(was->location)) continue;
    const Finding& finding = *findings[was->location];
    if (!finding.best_gain.interval || !finding.doubt.empty() || finding.sample_share < kLeastShare) continue;
    const auto [from, to] =
        is != nullptr ? std::pair(old.per_visit, cost_of(now, is).per_visit) : rewritten[function_of(*was)];
    const double speedup = 1 - to / from;
    // Three standard errors of the ratio of two counts of samples, had nothing changed.
    const double samples_now = old.samples * now.visits / std::max(before.visits, 1.0);
    const double chance = 3 * std::sqrt(1 / old.samples + 1 / std::max(samples_now, 1.0));
    const bool edited = is == nullptr || (!is->text.empty() && !was->text.empty() && is->text != was->text);
    if (speedup > (edited ? 0 : std::max(kLeastSpeedup, chance)))
      changes.push_back({*was, speedup, predicted_at(finding, speedup)});
  }
  std::ranges::stable_sort(changes, std::greater(), [](const Change& change) { return change.predicted.value; });
  return changes;
}

}  // namespace causal::analysis
