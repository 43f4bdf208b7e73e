#include "run/pattern_planner.h"

#include <cmath>

#include "run/planner.h"
#include "run/tuning.h"

namespace causal::run {

using profile::TargetKind;

Pattern opposite_of(Pattern pattern) {
  for (profile::Choice& choice : pattern) choice.is_slowed = !choice.is_slowed;
  return pattern;
}

const analysis::Estimates& PatternPlanner::estimates(const std::string& point) {
  return recording_.estimates(point, *options_.kinds.begin());
}

double PatternPlanner::share_of_time(const std::string& point) {
  const analysis::Estimates& known = estimates(point);
  const auto is_likely = [](const analysis::Lag& lag) {
    return lag.state == analysis::Lag::State::kOpen && lag.adds_to_gains();
  };
  if (std::ranges::any_of(known.lags, is_likely)) return tuning::kShareWhileLagIsLikely;
  // A late effect may be what is missing from the sum.
  const bool needs_spells = std::ranges::any_of(known.lags, [](const analysis::Lag& lag) {
    return lag.falls_behind && lag.state != analysis::Lag::State::kRuledOut;
  });
  return known.sum && !known.sum->passes && !needs_spells ? tuning::kShareOfFailedSlowdowns : tuning::kShareOfSlowdowns;
}

double PatternPlanner::dose(const std::string& point) {
  const std::optional<double> noise = estimates(point).noise_of_pairs;
  if (!noise || pairs_ < tuning::kPairsAtLeastDose) return tuning::kLeastDose;
  return std::clamp(std::round(*noise * tuning::kDosePerNoise * 20) / 20, tuning::kLeastDose, tuning::kLargestDose);
}

// A large program has thousands of targets to look through, so that is done only now and then.
const std::vector<TargetId>& PatternPlanner::running(TargetKind kind) {
  auto& [renewed, targets] = running_[kind];
  if (!targets.empty() && pairs_ - renewed < std::min(tuning::kPairsPerRenewal, pairs_ / 8)) return targets;
  renewed = pairs_;
  // Every pattern has the threads, whatever the user has fixed.
  targets = candidates(kind == TargetKind::kThread ? Options{} : options_, {kind}, targets_, recording_);
  std::erase_if(targets, [&](TargetId target) {
    return targets_[target].kind != kind || recording_.activity(target) < tuning::kLeastSlowedActivity;
  });
  return targets;
}

// Those that may gain most. They come smallest first, so that one that is within another gets a choice of its own.
std::vector<TargetId> PatternPlanner::leaders(const std::string& point, TargetKind kind, std::size_t most) {
  std::vector<TargetId> targets = running(kind);
  std::map<TargetId, double> bounds;
  for (const TargetId target : targets) bounds[target] = recording_.activity(target);
  if (targets.size() > most && kind != TargetKind::kThread) {
    for (const analysis::Finding& finding : recording_.estimates(point, kind).findings) {
      if (finding.slowdown && finding.slowdown->interval && bounds.contains(finding.id))
        bounds[finding.id] = std::min(bounds[finding.id], finding.slowdown->interval->high);
    }
  }
  std::ranges::sort(targets, std::greater(), [&](TargetId target) { return bounds[target]; });
  targets.resize(std::min(targets.size(), most));
  std::ranges::sort(targets, {}, [&](TargetId target) { return recording_.activity(target); });
  return targets;
}

Pattern PatternPlanner::plan(const std::string& point, const Pattern& spell) {
  const std::vector<TargetId> threads =
      leaders(point, TargetKind::kThread, options_.is_job ? tuning::kMostSlowedRanks : tuning::kMostSlowedThreads);
  std::vector<TargetId> targets;
  if (++pairs_ > (threads.size() > 1 ? tuning::kPairsOfThreadsFirst : 1) &&
      !toss(options_.is_job ? tuning::kShareOfRankPatterns : tuning::kShareOfThreadPatterns)) {
    const bool by_call = options_.has_kind(TargetKind::kCall) &&
                         (!options_.has_kind(TargetKind::kLine) || toss(tuning::kShareOfCallPatterns));
    const std::size_t room =
        protocol::Slice::kMostTargets - std::min(threads.size(), tuning::kMostSlowedThreads) - spell.size();
    targets = by_call ? leaders(point, TargetKind::kCall, std::min(room, tuning::kMostSlowedCalls))
                      : leaders(point, TargetKind::kLine, room);
  }
  Pattern pattern;
  pattern.reserve(targets.size() + threads.size());
  for (const TargetId target : targets) pattern.push_back({target, toss()});
  // Ranks wait for the slowest, so any half of them costs as much as all. That must not blur what the lines cost.
  const bool has_one_choice = options_.is_job && !targets.empty();
  for (const TargetId thread : threads)
    pattern.push_back({thread, has_one_choice && pattern.size() > targets.size() ? pattern.back().is_slowed : toss()});
  return pattern;
}

// One spell can clear them all. Only once it has failed to must they be told apart.
Pattern PatternPlanner::plan_spell(const std::string& point, double share) {
  std::vector<analysis::Lag> lags = estimates(point).lags;
  const auto has_effect = [](const analysis::Lag& lag) { return lag.state == analysis::Lag::State::kFound; };
  std::erase_if(lags, [](const analysis::Lag& lag) { return !lag.falls_behind; });
  const auto is_ruled_out = [](const analysis::Lag& lag) { return lag.state == analysis::Lag::State::kRuledOut; };
  if (std::ranges::all_of(lags, is_ruled_out) && share > tuning::kShareOfIdleSpells) return {};
  std::ranges::shuffle(lags, random_);
  lags.resize(std::min(lags.size(), std::ranges::any_of(lags, has_effect) ? 1 : tuning::kMostSlowedThreads));
  const bool is_slowed = toss();
  Pattern spell;
  spell.reserve(lags.size());
  for (const analysis::Lag& lag : lags) spell.push_back({lag.thread, is_slowed});
  return spell;
}

}  // namespace causal::run
