#include <cmath>
#include <nlohmann/json.hpp>

#include "profile/target.h"
#include "report/report.h"

namespace causal::report {
namespace {

using Json = nlohmann::ordered_json;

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
  object["sample_share"] = number(found.sample_share);
  object["experiments"] = found.experiments;
  object["phase_factor"] = number(found.phase_factor);
  if (!found.target.file_hash.empty()) object["file_hash"] = found.target.file_hash;
  object["curve"] = curve(found.curve);
  if (found.percentiles) object["percentiles"] = by_percentile(*found.percentiles, curve);
  return object;
}

Json ranked(const analysis::RankedTarget& target) {
  Json object = finding(target);
  if (target.before) object["before"] = finding(*target.before);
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
  object["targets"] = list(result.targets, ranked);
  if (result.before) {
    object["before"]["baseline"] = number(result.before->baseline);
    object["before"]["gone"] = list(result.before->gone, finding);
  }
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
  object["kinds"] = list(report.kinds, profile::name_of);
  object["points"] = list(report.points, point);
  object["samples"] = list(report.samples, sample);
  object["unattributed_share"] = number(report.unattributed_share);
  object["runs"] = list(report.runs, run);
  object["notes"] = report.notes;
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace causal::report
