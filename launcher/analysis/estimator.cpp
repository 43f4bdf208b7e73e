#include "analysis/estimator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/joined.h"
#include "analysis/relatives.h"
#include "analysis/stalls.h"

namespace causal::analysis {
namespace {

using AllEvidence = std::map<profile::TargetId, Evidence>;

// The member that stands for a chain: the innermost that was tried, of those of this kind. None if it has no such
// member.
std::optional<profile::TargetId> head_of(const profile::Profile& profile, std::vector<profile::TargetId> members,
                                         profile::TargetKind kind, const std::set<profile::TargetId>& tried) {
  std::erase_if(members, [&](profile::TargetId member) { return profile[member].kind != kind; });
  if (members.empty()) return std::nullopt;
  const auto head = std::ranges::find_if(members, [&](profile::TargetId member) { return tried.contains(member); });
  return head != members.end() ? *head : members.front();
}

AllEvidence gather_evidence(const profile::Profile& profile, const Series& series, const Baselines& baselines,
                            profile::TargetKind kind, const Chains& chains) {
  std::set<profile::TargetId> tried;
  std::map<profile::TargetId, std::vector<const Observation*>> experiments;
  std::map<const profile::Run*, std::set<profile::TargetId>> sped_up;
  for (const Observation& observation : series) {
    if (observation.is_baseline()) continue;
    const profile::TargetId target = observation.slice->target;
    sped_up[observation.run].insert(target);
    tried.insert(target);
    experiments[chains.innermost_of(target)].push_back(&observation);
  }
  AllEvidence evidence;
  for (const auto& [innermost, observations] : experiments) {
    const std::optional<profile::TargetId> target = head_of(profile, chains.members_of(innermost), kind, tried);
    if (!target) continue;
    std::vector<Comparison> comparisons = compare(observations, baselines);
    // Coz waits for even its only line to run, so that line is not tried evenly.
    const bool only_target = std::ranges::all_of(
        observations, [&](auto* one) { return sped_up[one->run].size() == 1 && !one->run->from_coz; });
    if (!comparisons.empty()) evidence.try_emplace(*target, *target, std::move(comparisons), only_target);
  }
  return evidence;
}

bool cannot_be_told_apart(const Finding& leader, const Finding& other) {
  const auto reach = [](const Bounded& gain) { return gain.interval ? gain.value - gain.interval->low : 0; };
  return other.verdict == Verdict::kGain && std::abs(leader.best_gain.value - other.best_gain.value) <=
                                                std::hypot(reach(leader.best_gain), reach(other.best_gain));
}

void reach_down(Bounded& gain, const Bounded& other) {
  if (gain.interval && other.interval) gain.interval->low = std::min(gain.interval->low, other.interval->low);
}

// Among targets that cannot be told apart, the first is the luckiest. So each half of the blocks chooses among them by
// itself. Unless both choose the leader, the half that favours it less states its gain. If both do, it may have been
// lucky twice, so that half still gives the low end of its interval. A short run has too few blocks for that.
template <class JudgeHalf>
void restate_leader(std::vector<Judgement>& ranked, JudgeHalf judge_half) {
  if (ranked.empty()) return;
  Finding& leader = ranked.front().finding;
  const std::array halves{judge_half(leader.id, 0), judge_half(leader.id, 1)};
  if (!halves[0] || !halves[1]) return;
  const auto is_beaten_in = [&](std::size_t half) {
    return std::any_of(ranked.begin() + 1, ranked.end(), [&](const Judgement& rival) {
      if (!cannot_be_told_apart(leader, rival.finding)) return false;
      const std::optional<Judgement> own = judge_half(rival.finding.id, half);
      return own && own->finding.best_gain.value > halves.at(half)->finding.best_gain.value;
    });
  };
  const Finding& stated =
      std::ranges::min_element(halves, {}, [](auto& half) { return half->finding.best_gain.value; })->value().finding;
  const auto is_rival = [&](const Judgement& other) { return cannot_be_told_apart(leader, other.finding); };
  if (stated.verdict != Verdict::kGain || std::none_of(ranked.begin() + 1, ranked.end(), is_rival)) return;
  if (!is_beaten_in(0) && !is_beaten_in(1)) {
    reach_down(leader.slope, stated.slope);
    return reach_down(leader.best_gain, stated.best_gain);
  }
  leader.slope = stated.slope;
  leader.best_gain = stated.best_gain;
  leader.best_speedup = stated.best_speedup;
  leader.levels_off_at = stated.levels_off_at;
}

void rank(std::vector<Judgement>& all) {
  std::ranges::sort(all, [](const Judgement& a, const Judgement& b) {
    return std::tie(b.standing.tier, b.standing.score, a.finding.target.location) <
           std::tie(a.standing.tier, a.standing.score, b.finding.target.location);
  });
}

}  // namespace

Estimates estimate(const profile::Profile& profile, const Series& series, profile::TargetKind kind,
                   const Chains& chains, std::span<const DoubtRule> doubts) {
  if (series.empty()) return {};
  const profile::PointKind point_kind = profile[series.front().seen->point].kind;
  // A latency's tail is made of its stalls.
  const SteadySeries steady =
      point_kind == profile::PointKind::kLatency ? SteadySeries{series} : without_stalls(series);
  const Baselines baselines(steady.series);
  const AllEvidence evidence = gather_evidence(profile, steady.series, baselines, kind, chains);
  Scatter pooled;
  for (const auto& [target, one] : evidence) pooled += one.scatter();
  const auto judge_all = [&](const AllEvidence& all) {
    std::vector<Judgement> judged;
    for (const auto& [target, one] : all) {
      std::optional<Judgement> judgement = one.judge(pooled, baselines, point_kind);
      if (judgement) judged.emplace_back(std::move(*judgement)).finding.target = profile[target];
    }
    return judged;
  };
  const Relatives relatives(profile, series);
  const auto sped_up = [&](profile::TargetKind wanted) {
    if (series.front().run->startup.ranks) return relatives.judge(wanted);
    if (wanted != kind) return judge_all(gather_evidence(profile, steady.series, baselines, wanted, {}));
    std::vector<Judgement> ranked = judge_all(evidence);
    rank(ranked);
    restate_leader(ranked, [&](profile::TargetId target, std::size_t parity) {
      const std::optional<Evidence> half = evidence.at(target).half(parity);
      return half ? half->judge(pooled, baselines, point_kind) : std::nullopt;
    });
    return ranked;
  };

  Estimates estimates{{}, baselines.mean_cost(), steady.stalled_share};
  const std::optional<SlowdownModel> model = SlowdownModel::of(profile, series);
  std::vector<Judgement> ranked =
      model ? join_methods(profile, series, *model, kind, chains, doubts, sped_up, estimates) : sped_up(kind);
  if (model || series.front().run->startup.ranks) rank(ranked);
  estimates.control = relatives.control();
  for (Judgement& judgement : ranked) estimates.findings.push_back(std::move(judgement.finding));
  return estimates;
}

}  // namespace causal::analysis
