#include "analysis/joined.h"

#include <algorithm>
#include <set>

#include "analysis/cross_check.h"
#include "analysis/lags.h"
#include "analysis/slopes.h"

namespace causal::analysis {
namespace {

using profile::TargetId;
using profile::TargetKind;

// Doubts about pauses bear on virtual speedups alone, so they decide how much those count.
void check_all(std::vector<Judgement>& all, const Slopes& slopes, std::span<const DoubtRule> doubts) {
  for (Judgement& one : all) {
    Finding& finding = one.finding;
    if (!slopes.contains(finding.id)) continue;
    widen(finding.best_gain, doubts, 1);
    cross_check(finding, slopes.at(finding.id).slope, slopes.at(finding.id).activity);
  }
}

void add_untried(std::vector<Judgement>& all, const profile::Profile& profile, const Slopes& slopes,
                 const Chains& chains) {
  std::set<TargetId> judged;
  for (const Judgement& one : all) judged.insert(chains.innermost_of(one.finding.id));
  for (const auto& [target, slope] : slopes) {
    const std::vector<TargetId> members = chains.members_of(target);
    const TargetKind kind = profile[target].kind;
    const auto head = std::ranges::find_if(members, [&](TargetId member) { return profile[member].kind == kind; });
    if (*head == target && !judged.contains(members.front()))
      all.push_back({{.target = profile[target], .id = target}});
  }
}

// By thread: the smallest gain that was found to end.
void add_limits(std::map<TargetId, Bounded>& limits, const std::vector<Judgement>& all, const Slopes& slopes) {
  for (const Judgement& one : all) {
    const std::optional<TargetId> thread =
        meets_another_path(one.finding) ? slopes.at(one.finding.id).thread : std::nullopt;
    if (!thread) continue;
    Bounded& limit = limits.try_emplace(*thread, one.finding.best_gain).first->second;
    if (one.finding.best_gain.value < limit.value) limit = one.finding.best_gain;
  }
}

// A confirmed gain shows that its thread has at least that much room.
void raise_limits(std::map<TargetId, Bounded>& limits, const std::vector<Judgement>& all, const Slopes& slopes) {
  for (const Judgement& one : all) {
    if (one.finding.check != Check::kConfirmed) continue;
    const std::optional<TargetId> thread = slopes.at(one.finding.id).thread;
    if (thread && limits.contains(*thread) && one.finding.best_gain.value > limits[*thread].value)
      limits[*thread] = one.finding.best_gain;
  }
}

}  // namespace

std::vector<Judgement> join_methods(const profile::Profile& profile, const Series& series, const SlowdownModel& model,
                                    TargetKind kind, const Chains& chains, std::span<const DoubtRule> doubts,
                                    const BySpeedupsAlone& sped_up, Estimates& estimates) {
  const Posterior losses = model.fit_losses();
  SumCheck sum = check_sum(model, losses);
  const bool is_job = series.front().run->startup.ranks.has_value();
  if (sum.sum.value < 1 && (is_job || leaves_time_unslowed(doubts))) sum.passes = true;
  estimates.sum = sum;
  if (!is_job) estimates.lags = find_lags(profile, series, model, losses);
  estimates.noise_of_pairs = losses.noise;
  const Slopes slopes = find_slopes(model, losses, kind);
  std::vector<Judgement> all = sped_up(kind);
  std::map<TargetId, Bounded> limits;
  if (sum.passes) {
    add_untried(all, profile, slopes, chains);
    check_all(all, slopes, doubts);
    add_limits(limits, all, slopes);
    const Slopes of_threads = find_slopes(model, losses, TargetKind::kThread);
    std::vector<Judgement> threads = sped_up(TargetKind::kThread);
    check_all(threads, of_threads, doubts);
    add_limits(limits, threads, of_threads);
    raise_limits(limits, all, slopes);
  }
  for (Judgement& one : all) {
    Finding& finding = one.finding;
    if (!slopes.contains(finding.id)) continue;
    const Slope& slope = slopes.at(finding.id);
    if (slope.thread && limits.contains(*slope.thread)) hold_to(finding, limits.at(*slope.thread));
    for (const Lag& lag : estimates.lags) {
      add_lag(finding.best_gain, finding.best_speedup, lag, slope.activities);
      add_lag(finding.slope, 1, lag, slope.activities);
      // Neither method's slices saw that effect, so their agreement is worth nothing.
      if (lag.adds_to_gains() || (lag.state == Lag::State::kOpen && lag.thread == slope.thread))
        finding.check = Check::kNone;
    }
    // A target that was not sped up gets a straight line, with no experiments on it.
    if (finding.curve.empty()) finding.curve = {{0, {0, Interval{0, 0}}}, {1, finding.best_gain}};
    one = weigh(std::move(finding));
  }
  return all;
}

}  // namespace causal::analysis
