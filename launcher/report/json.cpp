#include "base/json/json.h"

#include <cmath>
#include <span>

#include "profile/names.h"
#include "profile/target.h"
#include "report/report.h"

namespace causal::report {
namespace {

constexpr int kReportVersion = 1;

// Six decimals say all that is known, and keep a page with thousands of targets small. Adding 0 turns -0 into 0.
Json number(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }
Json number(const std::optional<double>& value) { return value ? number(*value) : Json(); }

void add_bounded(Json& object, const char* value, const std::string& prefix, const analysis::Bounded& bounded) {
  object[value] = number(bounded.value);
  object[prefix + "low"] = bounded.interval ? number(bounded.interval->low) : Json();
  object[prefix + "high"] = bounded.interval ? number(bounded.interval->high) : Json();
}

template <typename Items, typename Spell>
Json list(const Items& items, Spell spell) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(spell(item));
  return array;
}

template <typename Value, typename Spell>
Json by_percentile(const analysis::ByPercentile<Value>& values, Spell spell) {
  Json object;
  for (std::size_t i = 0; i < values.size(); ++i)
    object[std::string(analysis::kPercentiles.at(i).name)] = spell(values.at(i));
  return object;
}

Json curve(const analysis::Curve& steps) {
  return list(steps, [](const analysis::Step& step) {
    Json object;
    object["speedup"] = step.speedup;
    add_bounded(object, "gain", "", step.gain);
    object["experiments"] = step.experiments;
    return object;
  });
}

const char* verdict(analysis::Verdict value) {
  constexpr std::array kNames = {"gain", "contention", "no-gain", "not-enough-data"};
  return kNames.at(static_cast<std::size_t>(value));
}

const char* name_of(analysis::Check check) {
  constexpr std::array kNames = {"", "confirmed", "at-most", "tied", "disputed"};
  return kNames.at(static_cast<std::size_t>(check));
}

Json identity(const profile::Target& target) {
  Json object;
  object["location"] = target.location;
  object["kind"] = profile::name_of(target.kind);
  object["function"] = target.function;
  return object;
}

Json finding(const analysis::Finding& found) {
  Json object = identity(found.target);
  const profile::SourcePlace place = profile::source_place(found.target);
  object["file"] = place.file.empty() ? Json() : Json(place.file);
  object["line"] = place.line ? Json(*place.line) : Json();
  add_bounded(object, "slope", "slope_", found.slope);
  add_bounded(object, "best_gain", "best_gain_", found.best_gain);
  object["best_speedup"] = found.best_speedup;
  object["levels_off_at"] = number(found.levels_off_at);
  object["verdict"] = verdict(found.verdict);
  object["doubt"] = found.doubt.empty() ? Json() : Json(found.doubt);
  object["sample_share"] = number(found.sample_share);
  if (found.waiting_share) object["waiting_share"] = number(found.waiting_share);
  object["experiments"] = found.experiments;
  object["phase_factor"] = number(found.phase_factor);
  if (!found.target.file_hash.empty()) object["file_hash"] = found.target.file_hash;
  if (found.slowdown) add_bounded(object, "slowdown_slope", "slowdown_slope_", *found.slowdown);
  if (found.slowdown && found.speedups) add_bounded(object, "speedup_gain", "speedup_gain_", found.speedups->gain);
  if (found.check != analysis::Check::kNone) object["check"] = name_of(found.check);
  object["curve"] = curve(found.curve);
  if (found.percentiles) object["percentiles"] = by_percentile(*found.percentiles, curve);
  return object;
}

Json tree_row(const analysis::TreeRow& row) {
  Json object{{"depth", row.depth}, {"share", number(row.share)}};
  object["frames"] = list(row.frames, [](const profile::Frame& frame) {
    if (frame.role == profile::Frame::Role::kThread) return Json{{"thread", frame.function}};
    return Json{{"function", frame.function}, {"location", frame.line != 0 ? Json(frame.location()) : Json()}};
  });
  if (row.gain) add_bounded(object, "gain", "", *row.gain);
  if (row.is_shared) object["shared"] = true;
  return object;
}

// Nodes are numbered from 0 here, and an outermost one has -1 for its caller.
Json stack_tree(const profile::Stacks& stacks) {
  Json object;
  object["frames"] = list(stacks.frames, [](const profile::Frame& frame) {
    const auto role = profile::kRoleNames.at(static_cast<std::size_t>(frame.role));
    return Json{{"role", role.empty() ? "in-scope" : role},
                {"function", frame.label()},
                {"location", frame.line != 0 ? Json(frame.location()) : Json()}};
  });
  object["nodes"] = list(std::span(stacks.nodes).subspan(1), [](const profile::Node& node) {
    return Json::array({std::int64_t{node.caller} - 1, node.frame, node.time.count()});
  });
  return object;
}

Json reason(const analysis::Reason& why) {
  Json object{{"thread", why.thread}};
  if (const auto& place = why.waiter)
    object["waiter"] = {{"thread", place->thread}, {"location", place->location}, {"call", place->call}};
  if (why.next_limit) object["next_limit"] = identity(*why.next_limit);
  return object;
}

Json lag(const analysis::Lag& entry) {
  constexpr std::array kStates = {"open", "ruled-out", "found"};
  Json object{{"thread", entry.name}, {"state", kStates.at(static_cast<std::size_t>(entry.state))}};
  add_bounded(object, "late_slope", "late_slope_", entry.late_slope);
  object["spell"] = entry.spell.count();
  return object;
}

Json rank_slope(const analysis::RankSlope& rank) {
  Json object{{"name", rank.name}, {"activity", number(rank.activity)}};
  add_bounded(object, "slope", "slope_", rank.slope);
  return object;
}

Json ranked(const analysis::RankedTarget& target, const analysis::PointReport& point) {
  Json object = finding(target);
  if (point.phase) object["whole_run_gain"] = number(target.best_gain.value * point.phase->share);
  if (!target.callee.empty()) object["callee"] = target.callee;
  if (!target.same_as.empty()) object["same_as"] = target.same_as;
  if (!target.callers.empty()) object["callers"] = list(target.callers, tree_row);
  if (target.reason) object["reason"] = reason(*target.reason);
  if (!target.ranks.empty()) object["ranks"] = list(target.ranks, rank_slope);
  if (target.before) object["before"] = finding(*target.before);
  if (target.untried_before) object["untried_before"] = true;
  return object;
}

Json doubt(const analysis::Doubt& entry) {
  return {{"id", entry.id}, {"effect", entry.withholds ? "withholds" : "widens"}, {"reason", entry.reason}};
}

Json change(const analysis::Change& entry) {
  Json object = identity(entry.target);
  object["speedup"] = number(entry.speedup);
  add_bounded(object, "predicted", "predicted_", entry.predicted);
  return object;
}

Json earlier(const analysis::EarlierPoint& before) {
  Json object;
  object["baseline"] = number(before.baseline);
  object["gone"] = list(before.gone, [](const analysis::GoneTarget& target) {
    Json entry = finding(target);
    if (target.untried_now) entry["untried_now"] = true;
    return entry;
  });
  if (before.delivered) add_bounded(object, "delivered", "delivered_", *before.delivered);
  object["changes"] = list(before.changes, change);
  return object;
}

Json processor_time(const analysis::ProcessorTime& all) {
  return {{"per_visit", number(all.per_visit)}, {"targets", list(all.targets, [](const auto& share) {
                                                   Json object = identity(share.target);
                                                   object["per_visit"] = number(share.per_visit);
                                                   return object;
                                                 })}};
}

Json budget(const analysis::BudgetReport& spent) {
  Json object{{"max_slowdown", number(spent.budget)}, {"lost", number(spent.lost)}, {"measured", spent.is_measured}};
  if (spent.surer) object["surer"] = {{"reach", number(spent.surer->reach)}, {"time", spent.surer->time.count()}};
  return object;
}

Json point(const analysis::PointReport& result) {
  Json object;
  object["name"] = result.point.name;
  object["kind"] = result.point.kind == profile::PointKind::kLatency ? "latency" : "throughput";
  if (result.host) object["host"] = *result.host;
  object["visits"] = std::llround(std::min(result.visits, 1e18));
  object["experiments"] = result.experiments;
  object["baseline"] = number(result.baseline);
  if (result.baseline_percentiles) {
    object["baseline_percentiles"] = by_percentile(*result.baseline_percentiles, [](double ns) { return number(ns); });
  }
  object["doubts"] = list(result.doubts, doubt);
  if (result.slowed_by) object["slowed_by"] = number(result.slowed_by);
  if (result.sum) {
    add_bounded(object, "sum", "sum_", result.sum->sum);
    object["sum_passes"] = result.sum->passes;
    object["lags"] = list(result.lags, lag);
  }
  if (result.processor_time) object["processor_time"] = processor_time(*result.processor_time);
  if (result.budget) object["budget"] = budget(*result.budget);
  if (result.control) {
    add_bounded(object, "control", "control_", result.control->ratio);
    object["control_passes"] = result.control->passes;
  }
  if (const auto& phase = result.phase) {
    object["phase"] = {{"share", number(phase->share)}, {"start", phase->start.count()}, {"end", phase->end.count()}};
  }
  object["targets"] = list(result.targets, [&](const auto& target) { return ranked(target, result); });
  if (result.before) object["before"] = earlier(*result.before);
  return object;
}

Json unattributed(const analysis::UnattributedShare& place) {
  return {{"process", place.process},   {"binary", place.binary},
          {"function", place.function}, {"reason", profile::name_of(place.reason)},
          {"time", place.time.count()}, {"share", number(place.share)}};
}

Json build_entry(const analysis::Build& entry) {
  Json object;
  object["number"] = entry.number;
  object["label"] = entry.label;
  object["command"] = entry.command;
  object["binaries"] = list(entry.binaries, [](const profile::Binary& binary) {
    return Json{{"path", binary.path}, {"build_id", binary.build_id}};
  });
  object["runs"] = entry.runs.size();
  object["experiments"] = entry.experiments;
  object["time"] = entry.time.count();
  object["shown"] = entry.shown;
  return object;
}

Json sample(const analysis::SampleShare& entry) {
  Json object = identity(entry.target);
  object["share"] = number(entry.share);
  return object;
}

Json run(const analysis::RunSummary& summary) {
  const profile::Startup& startup = summary.startup;
  Json object;
  object["command"] = startup.command;
  object["directory"] = startup.directory;
  object["host"] = startup.host;
  object["machine"] = startup.machine;
  object["sampler"] = startup.sampler;
  if (startup.rank) object["rank"] = *startup.rank;
  if (startup.ranks) object["ranks"] = *startup.ranks;
  if (!startup.label.empty()) object["label"] = startup.label;
  object["time"] = startup.time.count();
  object["duration"] = summary.duration.count();
  return object;
}

}  // namespace

std::string to_json(const analysis::Report& report) {
  Json object;
  object["format"] = "causal-report";
  object["version"] = kReportVersion;
  object["by"] = profile::name_of(report.by);
  object["kinds"] = list(report.kinds, [](profile::TargetKind kind) { return profile::name_of(kind); });
  object["points"] = list(report.points, point);
  object["samples"] = list(report.samples, sample);
  if (!report.tree.empty()) object["tree"] = list(report.tree, tree_row);
  if (report.stacks && report.stacks->nodes.size() > 1) object["stacks"] = stack_tree(*report.stacks);
  object["unattributed_share"] = number(report.unattributed_share);
  object["unattributed"] = list(report.unattributed, unattributed);
  object["runs"] = list(report.runs, run);
  object["builds"] = list(report.builds, build_entry);
  object["notes"] = report.notes;
  return compact_json(object);
}

}  // namespace causal::report
