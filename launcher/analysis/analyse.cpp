#include "analysis/analyse.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/delivery.h"
#include "analysis/doubts.h"
#include "analysis/estimator.h"
#include "analysis/lags.h"
#include "analysis/notes.h"
#include "analysis/percentiles.h"
#include "analysis/phase.h"
#include "analysis/served.h"
#include "analysis/trees.h"
#include "analysis/waiters.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kLeadersWithCallers = 10;

using Shares = std::map<profile::TargetId, double>;

Shares sample_shares(const profile::Profile& profile, const Runs& runs, profile::TargetKind kind) {
  Shares shares;
  double total = 0;
  for (const profile::Run* run : runs) {
    double of_kind = 0;
    for (const auto& [target, samples] : run->samples) {
      if (profile[target].kind != kind || samples.time.count() == 0) continue;
      shares[target] += as_double(samples.time);
      of_kind += as_double(samples.time);
    }
    if (of_kind > 0) total += run->runtime.sampled.count() > 0 ? as_double(run->runtime.sampled) : of_kind;
  }
  for (auto& [target, share] : shares) share = std::min(1.0, share / total);
  return shares;
}

// By location, for the targets whose runs recorded it.
std::map<std::string_view, double> waiting_shares(const profile::Profile& profile, const Runs& runs,
                                                  profile::TargetKind kind) {
  std::map<std::string_view, double> shares;
  std::map<std::string_view, double> times;
  for (const profile::Run* run : runs) {
    for (const auto& [target, samples] : run->samples) {
      if (profile[target].kind != kind || !samples.waited || samples.time.count() == 0) continue;
      shares[profile[target].location] += as_double(*samples.waited);
      times[profile[target].location] += as_double(samples.time);
    }
  }
  for (auto& [location, share] : shares) share = std::min(1.0, share / times[location]);
  return shares;
}

std::vector<SampleShare> hottest_first(const profile::Profile& profile, const Shares& shares) {
  std::vector<SampleShare> list;
  for (const auto& [target, share] : shares) list.push_back({profile[target], share});
  std::stable_sort(list.begin(), list.end(), [](const auto& a, const auto& b) { return a.share > b.share; });
  return list;
}

std::optional<double> unattributed_share(const profile::Profile& profile) {
  double unattributed = 0;
  double sampled = 0;
  for (const profile::Run& run : profile.runs) {
    unattributed += as_double(run.runtime.unattributed);
    sampled += as_double(run.runtime.sampled);
  }
  return sampled > 0 ? std::optional(std::min(1.0, unattributed / sampled)) : std::nullopt;
}

std::vector<UnattributedShare> unattributed_places(const profile::Profile& profile) {
  std::map<profile::UnattributedPlace, double> times;
  double sampled = 0;
  for (const profile::Run& run : profile.runs) {
    sampled += as_double(run.runtime.sampled);
    for (const auto& [place, time] : run.unattributed) times[place] += as_double(time);
  }
  std::vector<UnattributedShare> places;
  for (const auto& [place, time] : times) {
    const auto& [process, binary, function, reason] = place;
    const profile::Nanoseconds total(std::llround(std::min(time, 1e18)));
    if (time > 0) places.push_back({{process, binary, function, reason, total}, time / std::max(time, sampled)});
  }
  std::stable_sort(places.begin(), places.end(), [](const auto& a, const auto& b) { return a.time > b.time; });
  return places;
}

// Puts the other members of each target's chain after it. A run that tried one target alone was asked for no others.
void add_chains(PointReport& point, const profile::Profile& profile, const Series& series, const Chains& chains) {
  std::set<profile::TargetId> tried;
  for (const Observation& one : series) tried.insert(one.slice->target);
  const bool tried_one = tried.size() == 1 && !point.sum;
  for (const RankedTarget& head : std::exchange(point.targets, {})) {
    point.targets.push_back(head);
    point.targets.back().callee = chains.callee_of(head.id);
    // Only what was tried is quoted, and a call may have been tried as its line.
    const profile::KnownTarget& innermost = profile[chains.innermost_of(head.id)];
    if (head.target.text.empty() && innermost.location == head.target.location) {
      point.targets.back().target.text = innermost.text;
      point.targets.back().target.file_hash = innermost.file_hash;
    }
    for (const profile::TargetId member : chains.members_of(head.id)) {
      if (tried_one || member == head.id || profile[member].kind != head.target.kind) continue;
      RankedTarget& follower = point.targets.emplace_back(head);
      follower.id = member;
      follower.target = profile[member];
      follower.callee = chains.callee_of(member);
      follower.same_as = head.target.location;
    }
  }
}

// A line has the same callers at every point, so `known` keeps them.
void add_callers(PointReport& point, const Runs& runs, std::map<profile::TargetId, Tree>& known) {
  for (std::size_t rank = 0; rank < std::min(point.targets.size(), kLeadersWithCallers); ++rank) {
    RankedTarget& leader = point.targets[rank];
    if (!known.contains(leader.id)) known[leader.id] = tree_of_callers(runs, leader.target.location);
    leader.callers = known[leader.id];
  }
}

// `runs` are those of `host`, among `all`.
void analyse_points(const profile::Profile& profile, const Runs& all, const Runs& runs,
                    const std::optional<std::string>& host, const Question& question, Report& report) {
  const Shares shares = sample_shares(profile, runs, question.by);
  const std::map<std::string_view, double> waits = waiting_shares(profile, runs, question.by);
  const Chains chains(profile, runs, question.by);
  std::map<profile::TargetId, Tree> callers;
  for (auto& [id, series] : gather_series(profile, runs)) {
    const profile::Point& point = profile[id];
    const auto& wanted = question.points;
    if (!wanted.empty() && std::find(wanted.begin(), wanted.end(), point.name) == wanted.end()) continue;
    const Doubts doubts(all, point);
    const std::size_t doubted_runs = doubts.keep_clean_runs(series, profile, question.by);
    Estimates estimates = estimate(profile, series, question.by, chains, doubts.rules_for(series));
    PointReport result{point, host, 0, series.size(), estimates.baseline, baseline_percentiles(series)};
    // A backlog that spells leave behind slows the baselines too.
    if (std::ranges::none_of(estimates.lags, [](const Lag& lag) { return lag.adds_to_gains(); }))
      result.slowed_by = slowed_by(series);
    result.sum = estimates.sum;
    result.control = estimates.control;
    result.lags = std::move(estimates.lags);
    for (const Observation& observation : series) result.visits += observation.seen->work;
    const bool has_open_load = result.baseline_percentiles && is_open_load(series);
    for (Finding& finding : estimates.findings) {
      // A queue piles up the errors of single pauses, and its longest waits are made of them.
      if (has_open_load && finding.percentiles) finding.percentiles->back().clear();
      if (const auto share = shares.find(finding.id); share != shares.end()) finding.sample_share = share->second;
      if (const auto wait = waits.find(finding.target.location); wait != waits.end())
        finding.waiting_share = wait->second;
      result.targets.push_back({std::move(finding)});
    }
    result.cost = measure_cost(series);
    result.target_costs = measure_target_costs(profile, series, question.by);
    if (point.kind == profile::PointKind::kThroughput && question.finds_phases)
      result.phase = find_phase(series, point.name);
    doubts.apply(result, series, estimates.stalled_share);
    doubt_busy_threads(result, profile, series, question.by);
    describe_service(result, profile, series, question.by);
    find_waiters(result, profile, series, question.by);
    add_chains(result, profile, series, chains);
    if (question.by == profile::TargetKind::kLine) add_callers(result, runs, callers);
    note_point(result, series, estimates.stalled_share, doubted_runs, report.notes);
    report.points.push_back(std::move(result));
  }
}

}  // namespace

std::vector<profile::TargetKind> kinds_in(const profile::Profile& profile) {
  std::set<profile::TargetKind> kinds;
  for (const profile::Run& run : profile.runs) {
    for (const profile::Slice& slice : run.slices) {
      if (slice.speedup > 0) kinds.insert(profile[slice.target].kind);
    }
    for (const profile::Slowdown& slice : run.slowdowns) {
      for (const profile::Choice& choice : slice.pattern) kinds.insert(profile[choice.target].kind);
    }
  }
  return {kinds.begin(), kinds.end()};
}

Report analyse(const profile::Profile& profile, const Question& question) {
  Report report{.by = question.by, .kinds = kinds_in(profile), .unattributed_share = unattributed_share(profile)};
  Runs all;
  std::map<std::optional<std::string>, Runs> groups;
  for (const profile::Run& run : profile.runs) {
    all.push_back(&run);
    groups[question.split_hosts ? std::optional(run.startup.host) : std::nullopt].push_back(&run);
    report.runs.push_back({run.startup, run.duration()});
  }
  report.unattributed = unattributed_places(profile);
  report.samples = hottest_first(profile, sample_shares(profile, all, question.by));
  for (const auto& [host, runs] : groups) analyse_points(profile, all, runs, host, question, report);
  std::stable_sort(report.points.begin(), report.points.end(), [](const PointReport& a, const PointReport& b) {
    return std::tuple(!a.targets.empty(), a.experiments, a.visits) >
           std::tuple(!b.targets.empty(), b.experiments, b.visits);
  });
  if (question.by == profile::TargetKind::kCall) report.tree = tree_of_calls(all);
  note_profile(profile, report);
  return report;
}

}  // namespace causal::analysis
