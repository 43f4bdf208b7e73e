#include "analysis/served.h"

#include <algorithm>
#include <cmath>

#include "analysis/doubt_rules.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kMostProcessorShares = 20;
constexpr double kSureReach = 0.02;

bool has_doubt(const PointReport& point, std::string_view id) {
  return std::ranges::find(point.doubts, id, &Doubt::id) != point.doubts.end();
}

// The rate is the load's, and so is the same in every slice.
std::optional<ProcessorTime> measure_processor_time(const profile::Profile& profile, const Runs& runs,
                                                    profile::TargetKind kind, double time_per_visit) {
  double elapsed = 0;
  double of_threads = 0;
  std::map<profile::TargetId, double> times;
  for (const profile::Run* run : runs) {
    elapsed += as_double(run->sampling_time);
    for (const auto& [target, samples] : run->samples) {
      const double time = as_double(samples.time) - as_double(samples.waited.value_or(profile::Nanoseconds{}));
      if (profile[target].kind == profile::TargetKind::kThread) of_threads += time;
      if (profile[target].kind == kind && time > 0) times[target] += time;
    }
  }
  if (elapsed <= 0 || of_threads <= 0) return std::nullopt;
  ProcessorTime all{of_threads * time_per_visit / elapsed};
  for (const auto& [target, time] : times) all.targets.push_back({profile[target], time * time_per_visit / elapsed});
  std::ranges::stable_sort(all.targets, std::greater(), &ProcessorTime::Share::per_visit);
  all.targets.resize(std::min(all.targets.size(), kMostProcessorShares));
  return all;
}

// Noise falls with the root of the time. The method's own error stays.
std::optional<BudgetReport::Surer> plan_surer(const PointReport& point, double elapsed) {
  const auto after = [&](double times) { return profile::Nanoseconds(std::llround(std::min(times * elapsed, 1e17))); };
  if (has_doubt(point, "fixed-rate")) return std::nullopt;
  if (point.targets.empty() || !point.targets.front().noise) return BudgetReport::Surer{0, after(4)};
  const Finding& leader = point.targets.front();
  const double reach = (leader.noise->high - leader.noise->low) / 2;
  const double least =
      std::abs(leader.best_gain.value) * (leader.slowdown ? tuning::kSlopeMismatch : tuning::kOwnDisturbance);
  const double goal = std::max({kSureReach, 1.15 * least, reach / 4});
  if (reach < 1.1 * goal) return std::nullopt;
  return BudgetReport::Surer{goal, after((reach * reach - least * least) / (goal * goal - least * least))};
}

std::optional<BudgetReport> sum_up_budgets(const PointReport& point, const Runs& runs) {
  BudgetReport all{{.is_measured = true}};
  double elapsed = 0;
  for (const profile::Run* run : runs) {
    if (!run->spending) return std::nullopt;
    elapsed += as_double(run->duration());
    all.budget = std::max(all.budget, run->spending->budget);
    all.lost += run->spending->lost * as_double(run->duration());
    all.is_measured = all.is_measured && run->spending->is_measured;
  }
  // What a fixed load misses in a burst, it catches up on in the rest.
  all.lost = has_doubt(point, "fixed-rate") ? 0 : all.lost / std::max(elapsed, 1.0);
  all.surer = plan_surer(point, elapsed);
  return all;
}

// Such a target may gain up to all of its time, whatever slowing it seemed to cost.
void doubt_long_calls(PointReport& point, const Runs& runs) {
  const DoubtRule& rule = *doubt_rule("too-long");
  for (Finding& finding : point.targets) {
    double too_long = 0, time = 0, elapsed = 0;
    for (const profile::Run* run : runs) {
      elapsed += as_double(run->sampling_time);
      if (!run->samples.contains(finding.id)) continue;
      too_long += as_double(run->samples.at(finding.id).too_long);
      time += as_double(run->samples.at(finding.id).time);
    }
    if (!finding.slowdown || !finding.best_gain.interval || finding.check == Check::kConfirmed || elapsed <= 0 ||
        too_long <= tuning::kMostTooLong * time)
      continue;
    double& high = finding.best_gain.interval->high;
    high = std::min(high + finding.best_speedup * too_long / elapsed, std::max(high, 1.0));
    if (finding.verdict == Verdict::kGain || high < tuning::kNegligibleGain) continue;
    finding.verdict = Verdict::kNotEnoughData;
    finding.doubt = rule.id;
    if (!has_doubt(point, rule.id)) point.doubts.push_back({std::string(rule.id), std::string(rule.reason), true});
  }
}

}  // namespace

void describe_service(PointReport& point, const profile::Profile& profile, const Series& series,
                      profile::TargetKind kind) {
  const Runs runs = runs_of(series);
  if (!has_doubt(point, "fixed-rate")) doubt_long_calls(point, runs);
  if (point.baseline && (has_doubt(point, "fixed-rate") || has_doubt(point, "unknown-rate")))
    point.processor_time = measure_processor_time(profile, runs, kind, *point.baseline);
  point.budget = sum_up_budgets(point, runs);
  if (point.budget) point.slowed_by = point.budget->lost;
}

}  // namespace causal::analysis
