#include "analysis/analyse.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/delivery.h"
#include "analysis/doubts.h"
#include "analysis/finding.h"
#include "analysis/luck.h"
#include "analysis/notes.h"
#include "analysis/percentiles.h"
#include "analysis/phase.h"

namespace causal::analysis {
namespace {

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

std::vector<Evidence> gather_evidence(const profile::Profile& profile, const Series& series,
                                      const PointBaselines& baselines, profile::TargetKind kind) {
  std::map<profile::TargetId, std::vector<const Observation*>> selecting;
  std::map<const profile::Run*, std::set<profile::TargetId>> sped_up;
  for (const Observation& observation : series) {
    const profile::TargetId target = observation.slice->target;
    if (!observation.is_baseline()) sped_up[observation.run].insert(target);
    if (profile[target].kind == kind) selecting[target].push_back(&observation);
  }
  std::vector<Evidence> evidence;
  for (const auto& [target, observations] : selecting) {
    std::vector<Comparison> comparisons = compare(observations, baselines);
    const bool only_target = std::all_of(comparisons.begin(), comparisons.end(), [&](const Comparison& one) {
      return sped_up[one.observation->run].size() == 1;
    });
    if (!comparisons.empty()) evidence.emplace_back(std::move(comparisons), only_target);
  }
  return evidence;
}

std::vector<RankedTarget> rank(const profile::Profile& profile, const std::vector<Evidence>& evidence,
                               const PointBaselines& baselines, profile::PointKind kind, const Shares& shares) {
  Scatters pooled;
  for (const Evidence& one : evidence) {
    pooled.direct += one.scatters().direct;
    pooled.by_activity += one.scatters().by_activity;
  }
  std::vector<Judgement> judgements;
  for (const Evidence& one : evidence) {
    std::optional<Judgement> judgement = one.judge(pooled, baselines, kind);
    if (!judgement) continue;
    judgement->finding.target = profile[one.target()];
    if (const auto share = shares.find(one.target()); share != shares.end())
      judgement->finding.sample_share = share->second;
    judgements.push_back(std::move(*judgement));
  }
  std::sort(judgements.begin(), judgements.end(), [](const Judgement& a, const Judgement& b) {
    return std::tie(b.standing.tier, b.standing.score, a.finding.target.location) <
           std::tie(a.standing.tier, a.standing.score, b.finding.target.location);
  });
  std::vector<RankedTarget> ranked;
  ranked.reserve(judgements.size());
  for (Judgement& judgement : judgements) ranked.push_back({std::move(judgement.finding)});
  discount_luck(ranked);
  return ranked;
}

// `runs` are those of `host`, among `all`.
void analyse_points(const profile::Profile& profile, const Runs& all, const Runs& runs,
                    const std::optional<std::string>& host, const Question& question, Report& report) {
  const Shares shares = sample_shares(profile, runs, question.by);
  const std::map<std::string_view, double> waits = waiting_shares(profile, runs, question.by);
  for (auto& [id, series] : gather_series(profile, runs)) {
    const profile::Point& point = profile[id];
    const auto& wanted = question.points;
    if (!wanted.empty() && std::find(wanted.begin(), wanted.end(), point.name) == wanted.end()) continue;
    const Doubts doubts(all, point);
    const std::size_t doubted_runs = doubts.keep_clean_runs(series, profile, question.by);
    const PointBaselines baselines(series);
    PointReport result{point, host, 0, series.size(), baselines.near.steady.mean_cost(), baseline_percentiles(series)};
    for (const Observation& observation : series) result.visits += observation.seen->work;
    result.targets =
        rank(profile, gather_evidence(profile, series, baselines, question.by), baselines, point.kind, shares);
    for (Finding& finding : result.targets) {
      if (const auto wait = waits.find(finding.target.location); wait != waits.end())
        finding.waiting_share = wait->second;
    }
    result.cost = measure_cost(series);
    result.target_costs = measure_target_costs(profile, series, question.by);
    if (point.kind == profile::PointKind::kThroughput && question.finds_phases) result.phase = find_phase(series);
    doubts.apply(result, series, baselines.near.steady.stalled_share());
    note_point(result, series, baselines.near.steady.stalled_share(), doubted_runs, report.notes);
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
  note_profile(profile, report);
  return report;
}

}  // namespace causal::analysis
