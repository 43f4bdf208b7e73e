#include "tools/bench/display.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/terminal/amounts.h"
#include "base/terminal/table.h"
#include "base/terminal/terminal.h"
#include "counters/figures.h"
#include "counters/remarks.h"

namespace causal::bench {
namespace {

using terminal::Row;

std::string value_text(double value, double typical, Unit unit, const Presentation& presentation) {
  switch (unit) {
    case Unit::kBytes: return terminal::bytes_text(value);
    case Unit::kCount: return terminal::amount_text(value);
    case Unit::kPerSecond: return terminal::amount_text(value) + "/s";
    default: break;
  }
  if (!presentation.time_unit && typical > 0 && typical < 1e-6) return fmt::format("{:.1f} ns", value * 1e9);
  const TimeUnit shown = presentation.unit_for(typical);
  return fmt::format("{:.{}f} {}", value * shown.per_second, shown.decimals, shown.symbol);
}

// With the parameters that the name does not tell apart.
std::string title(const Results& results, const Result& result) {
  const auto is_namesake = [&](const Result& other) {
    return other.name == result.name && other.parameters != result.parameters;
  };
  std::string text = result.name;
  if (std::any_of(results.commands.begin(), results.commands.end(), is_namesake)) {
    for (const auto& [name, value] : result.parameters) text += fmt::format(" ({} = {})", name, value);
  }
  return terminal::printable(text);
}

std::string painted(const std::string& text, int code, const Presentation& presentation) {
  return presentation.colour ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
}

std::string metrics_table(const Results& results, const Result& result, const Presentation& presentation) {
  std::vector<Row> rows{{"", "mean", "± σ", "min", "max", "ratio to 1 [95%]", ""}};
  for (const Metric& metric : result.metrics) {
    if (metric.values.empty()) continue;
    const Summary summary = summarise(metric.values);
    const auto text = [&](double value) { return value_text(value, summary.mean, metric.unit, presentation); };
    Row& row =
        rows.emplace_back(Row{metric.name, (metric.scaled ? "~" : "") + text(summary.mean),
                              summary.deviation ? text(*summary.deviation) : "", text(summary.min), text(summary.max)});
    if (const auto comparison = results.comparison(result, metric.name)) {
      row.push_back(ratio_text(*comparison));
      if (comparison->direction != Direction::kNotDistinguishable) {
        row.emplace_back(verdict(comparison->direction, metric.unit));
      }
    }
  }
  return terminal::table("lrrrrll", rows);
}

std::string verdict_line(const Results& results, const Result& result, const Metric& metric,
                         const Comparison& comparison, const Presentation& presentation) {
  const Direction direction = comparison.direction;
  const bool differs = direction != Direction::kNotDistinguishable;
  const int colour = !differs ? 1 : (direction == Direction::kLower) != (metric.unit == Unit::kPerSecond) ? 32 : 31;
  const bool is_amount = differs && (metric.unit == Unit::kBytes || metric.unit == Unit::kCount);
  std::string line = fmt::format("  '{}' {} {} {} '{}'", title(results, result), is_amount ? "has" : "is",
                                 painted(verdict(direction, metric.unit), colour, presentation),
                                 differs ? "than" : "from", title(results, results.commands.front()));
  const std::string figure = metric.name == kWallTime ? "wall time" : terminal::printable(metric.name);
  line += comparison.ratio ? fmt::format(": {:+.1f}% {}", (*comparison.ratio - 1) * 100, figure) : " in " + figure;
  if (const auto& interval = comparison.interval) {
    line += fmt::format(" (95% interval {:+.1f}% to {:+.1f}%)", (interval->low - 1) * 100, (interval->high - 1) * 100);
  }
  return line + '\n';
}

// What a command got done comes first. A load that runs for a fixed time always has the same wall time.
std::string summary_of(const Results& results, const Result& result, const Presentation& presentation) {
  if (!results.comparison(result, kWallTime))
    return fmt::format("  '{}' has no verdict, since a run crashed\n", title(results, result));
  std::string of_work, others;
  for (const Metric& metric : result.metrics) {
    const auto comparison = results.comparison(result, metric.name);
    if (comparison && is_in_summary(results, metric))
      (metric.is_of_work ? of_work : others) += verdict_line(results, result, metric, *comparison, presentation);
  }
  return of_work + others;
}

void note_runs(const Results& results, const Result& result, std::vector<std::string>& notes) {
  const std::string name = title(results, result);
  const Summary wall = summarise(result.values(kWallTime));
  if (wall.first_is_high_outlier) {
    notes.push_back(
        fmt::format("the first run of '{}' was far slower than the rest; fill caches with --warmup, or "
                    "empty them with --prepare",
                    name));
  } else if (wall.outliers > 0) {
    notes.push_back(
        fmt::format("outliers: {} of the {} runs of '{}'; other work on this machine may have disturbed them",
                    wall.outliers, result.exit_codes.size(), name));
  }
  if (result.crashes > 0) {
    notes.push_back(fmt::format("'{}' was killed by a signal in {} of its {} runs{}, so it is compared with nothing",
                                name, result.crashes, result.attempts(),
                                result.only_crashed ? "" : ", which are left out"));
  }
  if (wall.min == 0) notes.push_back(fmt::format("'{}' is too short to time through a shell; use -N", name));
  const auto failures = std::count_if(result.exit_codes.begin(), result.exit_codes.end(), [](int c) { return c != 0; });
  if (failures > 0 && !result.only_crashed)
    notes.push_back(fmt::format("'{}' failed in {} of its {} runs", name, failures, result.exit_codes.size()));
}

}  // namespace

std::string ratio_text(const Comparison& comparison) {
  if (!comparison.ratio) return "";
  if (!comparison.interval) return fmt::format("{:.3f}", *comparison.ratio);
  return fmt::format("{:.3f} [{:.3f}, {:.3f}]", *comparison.ratio, comparison.interval->low, comparison.interval->high);
}

bool is_in_summary(const Results& results, const Metric& metric) {
  return metric.name == kWallTime || metric.is_of_work ||
         std::ranges::any_of(results.limited, [&](const std::string& name) { return names(name, metric); });
}

TimeUnit Presentation::unit_for(double seconds) const {
  const std::string name = time_unit.value_or(seconds >= 1 ? "second" : seconds >= 1e-3 ? "millisecond" : "");
  return name == "second"        ? TimeUnit{"s", 1, 3}
         : name == "millisecond" ? TimeUnit{"ms", 1e3, 2}
                                 : TimeUnit{"µs", 1e6, 1};
}

std::vector<const Result*> sorted(const Results& results, bool by_time) {
  std::multimap<double, const Result*> by_key;
  for (const Result& result : results.commands) {
    by_key.emplace(by_time ? summarise(result.values(kWallTime)).mean : 0, &result);
  }
  std::vector<const Result*> order;
  order.reserve(by_key.size());
  for (const auto& [key, result] : by_key) order.push_back(result);
  return order;
}

std::vector<std::string> notes_on(const Results& results) {
  std::vector<std::string> notes = results.notes;
  if (results.interrupted) notes.emplace_back("interrupted; these are the runs that had ended");
  counters::Remarks remarks;
  for (const Result& result : results.commands) {
    if (!result.is_stored) note_runs(results, result, notes);
    for (const Metric& metric : result.metrics) remarks.add(metric.name, metric.reason, metric.scaled, metric.running);
  }
  for (const std::string& note : remarks.notes()) notes.push_back(note);
  return notes;
}

std::string results_text(const Results& results, const Presentation& presentation) {
  std::string text;
  for (const Result& result : results.commands) {
    const std::size_t runs = result.exit_codes.size();
    const auto heading = fmt::format("Benchmark {}: {}", &result - results.commands.data() + 1, title(results, result));
    text += fmt::format("{}{} ({} run{})\n{}", text.empty() ? "" : "\n", painted(heading, 1, presentation), runs,
                        runs == 1 ? "" : "s", metrics_table(results, result, presentation));
  }
  if (results.commands.size() > 1) text += '\n' + painted("Summary", 1, presentation) + '\n';
  for (const Result* result : sorted(results, presentation.sort != "command")) {
    if (result != &results.commands.front()) text += summary_of(results, *result, presentation);
  }
  return text + counters::notes_text(notes_on(results));
}

}  // namespace causal::bench
