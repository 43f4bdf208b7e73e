#include "run/planner.h"

#include <cmath>
#include <numeric>

#include "run/tuning.h"

namespace causal::run {

std::vector<TargetId> candidates(const Options& options, const std::set<profile::TargetKind>& kinds,
                                 const Targets& targets, Recording& recording) {
  if (!options.fixed.empty()) return {targets.fixed().begin(), targets.fixed().end()};
  std::vector<TargetId> sampled = recording.sampled();
  std::erase_if(sampled, [&](TargetId target) {
    const profile::TargetKind kind = targets[target].kind;
    // A whole run spans every phase of the program.
    return !kinds.contains(kind) || (!options.end_to_end && !recording.is_running(target)) ||
           recording.chains(kind).innermost_of(target) != target;
  });
  return sampled;
}

Planner::Planner(const Options& options, const Targets& targets, Recording& recording, std::uint64_t seed)
    : options_(options),
      targets_(targets),
      recording_(recording),
      speedups_(options.speedups),
      most_stopped_(tuning::kMostStopped),
      random_(seed) {
  for (int tenth = 1; options.speedups.empty() && tenth <= 10; ++tenth) speedups_.push_back(tenth / 10.0);
  if (speedups_.size() > 1) std::erase(speedups_, 0.0);
}

// Of one kind, drawn by lot. Speeding up what has nearly all the samples would tell nothing.
std::vector<TargetId> Planner::side_candidates() {
  std::set kinds = options_.side_kinds;
  const bool wants_call = std::bernoulli_distribution(tuning::kShareOfCalls)(random_);
  std::erase_if(kinds, [&](profile::TargetKind kind) { return (kind == profile::TargetKind::kCall) != wants_call; });
  std::vector<TargetId> targets = candidates(options_, kinds, targets_, recording_);
  std::erase_if(targets, [&](TargetId target) {
    return recording_.share(target) > tuning::kMostSideShare ||
           recording_.activity(target) < tuning::kLeastSideActivity;
  });
  return targets;
}

Dose Planner::choose_dose(const std::string& point, const std::vector<TargetId>& targets, bool spreads) {
  std::set<profile::TargetKind> kinds;
  for (const TargetId target : targets) kinds.insert(targets_[target].kind);
  Findings findings;
  for (const profile::TargetKind kind : kinds) {
    for (const analysis::Finding& finding : recording_.estimates(point, kind).findings) findings[finding.id] = &finding;
  }
  const TargetId target = choose_target(targets, findings, spreads);
  return {target, choose_speedup(target, findings)};
}

Block Planner::plan(const std::string& point) {
  const std::vector<TargetId> targets = candidates(options_, options_.kinds, targets_, recording_);
  if (targets.empty()) return {};
  Block block;
  for (int experiment = 0; experiment < 2; ++experiment) {
    const bool has_searched = ++choices_ > tuning::kExperimentsOfSearch;
    const bool is_aside = has_searched && !options_.side_kinds.empty() && choices_ % tuning::kExperimentsPerSide == 0;
    const std::vector<TargetId> side = is_aside ? side_candidates() : std::vector<TargetId>{};
    block.push_back(side.empty() ? choose_dose(point, targets, has_searched && choices_ % 2 == 0)
                                 : choose_dose(point, side, true));
  }
  block.push_back({block.front().target, 0});
  std::ranges::shuffle(block, random_);
  return block;
}

// The most that a target can gain: its share of the time, or less if slowdowns have shown that.
double Planner::most_of(TargetId target, const Findings& findings) const {
  const analysis::Finding* found = findings.contains(target) ? findings.at(target) : nullptr;
  const bool is_bounded = found != nullptr && found->slowdown && found->slowdown->interval;
  return std::clamp(is_bounded ? found->slowdown->interval->high : HUGE_VAL, 0.0, recording_.activity(target));
}

// How much one more experiment may add to what is known of the largest gains.
double Planner::worth(TargetId target, const Findings& findings) const {
  const analysis::Finding* found = findings.contains(target) ? findings.at(target) : nullptr;
  const double most = std::clamp(most_of(target, findings), 1e-4, 1.0);
  double slope = most / 2;
  double error = most / 2;
  if (found != nullptr && found->speedups && found->speedups->slope_error) {
    const double measured_error = *found->speedups->slope_error;
    const double trust = error * error / (error * error + measured_error * measured_error);
    // A slice that the machine disturbed must not bury a good target, nor raise a poor one beyond what it can gain.
    slope = std::lerp(slope, std::clamp(found->speedups->slope.value, -most, 2 * most), trust);
    error *= std::sqrt(1 - trust);
  }
  return error * (std::max(slope, -tuning::kWorthOfContention * slope) + 2 * error) + 1e-12;
}

TargetId Planner::choose_target(const std::vector<TargetId>& targets, const Findings& findings, bool spreads) {
  // The user wants a curve for each, so they take turns.
  if (!options_.fixed.empty())
    return std::ranges::min(targets, {}, [&](TargetId id) { return tried_[id].experiments; });
  // Slowdowns give the small targets their verdicts. A hot one may need both methods for its own.
  const bool has_slopes = std::ranges::any_of(findings, [](auto& entry) { return entry.second->slowdown.has_value(); });
  const bool explores = std::bernoulli_distribution((has_slopes ? 2 : 1) * tuning::kExploration)(random_);
  std::vector<double> weights;
  weights.reserve(targets.size());
  for (const TargetId target : targets) {
    const bool is_judged =
        findings.contains(target) && findings.at(target)->verdict != analysis::Verdict::kNotEnoughData;
    const double activity = recording_.activity(target);
    const double lack = !has_slopes ? std::sqrt(activity) : is_judged ? tuning::kWorthOfJudged * activity : activity;
    weights.push_back(explores ? lack + 1e-9 : std::pow(worth(target, findings), spreads ? 1 : 2));
  }
  return targets[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_)];
}

double Planner::choose_speedup(TargetId target, const Findings& findings) {
  Tried& tried = tried_[target];
  tried.at_speedup.resize(speedups_.size());
  const bool is_free = options_.speedups.empty();
  const double stops = tried.stopped_per_speedup.value_or(std::min(recording_.activity(target) * 1.2, 1.0));
  std::size_t top = speedups_.size() - 1;
  while (is_free && top > 0 && speedups_[top] * stops > std::min(most_stopped_, limit_)) --top;
  const bool has_knee = findings.contains(target) && findings.at(target)->levels_off_at;
  const auto importance = [&](std::size_t level) {
    if (!is_free) return 1.0;
    if (level == top) return 4.0;  // The largest speedup says most about whether there is a gain at all.
    if (tried.experiments < tuning::kExperimentsBeforeShape) return level == top / 2 ? 2.0 : 0.0;
    return level % 2 == 1 || has_knee ? 1.0 : 0.0;
  };
  std::size_t best = top;
  double best_need = 0;
  for (std::size_t level = 0; level <= top; ++level) {
    // The jitter keeps the order from following a rhythm that the program might share.
    const double need =
        importance(level) / (tried.at_speedup[level] + std::uniform_real_distribution(0.6, 1.0)(random_));
    if (need > best_need) best = level, best_need = need;
  }
  ++tried.at_speedup[best];
  ++tried.experiments;
  return speedups_[best];
}

void Planner::ran(const Dose& dose, double stopped) {
  if (dose.speedup == 0) return;
  std::optional<double>& average = tried_[dose.target].stopped_per_speedup;
  average = std::midpoint(average.value_or(stopped / dose.speedup), stopped / dose.speedup);
  most_stopped_ = std::min(most_stopped_ + tuning::kRecovery, tuning::kMostStopped);
}

void Planner::overran() { most_stopped_ = std::max(most_stopped_ / 2, speedups_.front()); }

}  // namespace causal::run
