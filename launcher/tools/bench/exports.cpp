#include "tools/bench/exports.h"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <set>

#include "base/terminal/table.h"
#include "base/terminal/terminal.h"
#include "counters/figures.h"
#include "counters/json.h"
#include "counters/report_file.h"

namespace causal::bench {
namespace {

using terminal::Row;

double mean_of(const Result& result, const char* metric) { return summarise(result.values(metric)).mean; }

Json metric_json(const Results& results, const Result& result, const Metric& metric) {
  Json json{{"unit", kUnitNames.at(static_cast<std::size_t>(metric.unit))}, {"unavailable", or_null(metric.reason)}};
  if (metric.values.empty()) return json;
  const Summary summary = summarise(metric.values);
  json.update({{"mean", summary.mean},
               {"stddev", or_null(summary.deviation)},
               {"median", summary.median},
               {"min", summary.min},
               {"max", summary.max},
               {"outliers", summary.outliers},
               {"scaled", metric.scaled},
               {"running", or_null(metric.running)},
               {"values", metric.values}});
  if (const auto comparison = results.comparison(result, metric.name)) {
    const auto& interval = comparison->interval;
    json["comparison"] = {{"ratio", or_null(comparison->ratio)},
                          {"low", interval ? Json(interval->low) : Json()},
                          {"high", interval ? Json(interval->high) : Json()},
                          {"verdict", verdict(comparison->direction, metric.unit)}};
  }
  return json;
}

Json result_json(const Results& results, const Result& result) {
  const Summary wall = summarise(result.values(kWallTime));
  const std::vector<double>& peaks = result.values(kPeakMemory);
  Json json{{"command", result.name},
            {"mean", wall.mean},
            {"stddev", or_null(wall.deviation)},
            {"median", wall.median},
            {"user", mean_of(result, kUserTime)},
            {"system", mean_of(result, kSystemTime)},
            {"min", wall.min},
            {"max", wall.max},
            {"times", result.values(kWallTime)},
            {"memory_usage_byte", std::vector<std::uint64_t>(peaks.begin(), peaks.end())},
            {"exit_codes", result.exit_codes},
            {"crashes", result.crashes}};
  if (result.is_stored) json["stored"] = true;
  if (results.order == Order::kTurns && !result.is_stored) json["turn_ends"] = result.turn_ends;
  for (const auto& [name, value] : result.parameters) json["parameters"][name] = value;
  for (const Metric& metric : result.metrics) json["metrics"][metric.name] = metric_json(results, result, metric);
  return json;
}

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char c : text) result += c == from ? to : std::string_view(&c, 1);
  return result;
}

// A spreadsheet would run a cell that begins like a formula.
std::string csv_cell(std::string_view raw) {
  std::string text = terminal::printable(raw);
  const bool is_number = text.size() > 1 && text.find_first_not_of("0123456789.", 1) == std::string::npos;
  if (!text.empty() && text.find_first_of("=+-@") == text.find_first_not_of(' ') && !(is_number && text[0] == '-'))
    text.insert(0, 1, '\'');
  return text.find_first_of(",;\"") == std::string::npos ? text : '"' + replaced(text, '"', "\"\"") + '"';
}

std::string csv(const Results& results) {
  std::set<std::string> parameters;
  for (const Result& result : results.commands) {
    for (const auto& [name, value] : result.parameters) parameters.insert(name);
  }
  std::string text = "command,mean,stddev,median,user,system,min,max";
  for (const std::string& name : parameters) text += ',' + csv_cell("parameter_" + name);
  for (const Result& result : results.commands) {
    const Summary wall = summarise(result.values(kWallTime));
    text += fmt::format("\n{},{},{},{},{},{},{},{}", csv_cell(result.name), wall.mean, wall.deviation.value_or(0),
                        wall.median, mean_of(result, kUserTime), mean_of(result, kSystemTime), wall.min, wall.max);
    for (const std::string& name : parameters) {
      text += ',' + (result.parameters.contains(name) ? csv_cell(result.parameters.at(name)) : "");
    }
  }
  return text + '\n';
}

// As in hyperfine, "Relative" is to the fastest command, with the two deviations propagated.
std::vector<Row> markup_rows(const Results& results, const Presentation& presentation) {
  const std::vector<const Result*> by_time = sorted(results, true);
  const auto whole = std::find_if(by_time.begin(), by_time.end(), [](const Result* r) { return r->crashes == 0; });
  const Result* const fastest = whole != by_time.end() ? *whole : by_time.front();
  const Summary best = summarise(fastest->values(kWallTime));
  const TimeUnit unit = presentation.unit_for(mean_of(results.commands.front(), kWallTime));
  const auto time = [&](double value) { return fmt::format("{:.{}f}", value * unit.per_second, unit.decimals); };
  const auto heading = [&](const char* name) { return fmt::format("{} [{}]", name, unit.symbol); };
  std::vector<Row> rows{{"Command", heading("Mean"), heading("Min"), heading("Max"), "Relative"}};
  for (const Result* result : sorted(results, presentation.sort == "mean-time")) {
    const Summary wall = summarise(result->values(kWallTime));
    std::string relative = best.mean > 0 ? fmt::format("{:.2f}", wall.mean / best.mean) : "n/a";
    if (result != fastest && best.mean > 0 && wall.deviation && best.deviation) {
      const double spread = std::hypot(*wall.deviation / wall.mean, *best.deviation / best.mean);
      relative += fmt::format(" ± {:.2f}", wall.mean / best.mean * spread);
    }
    if (result->crashes > 0) relative = "crashed";
    rows.push_back({terminal::printable(result->name),
                    time(wall.mean) + (wall.deviation ? " ± " + time(*wall.deviation) : ""), time(wall.min),
                    time(wall.max), relative});
  }
  return rows;
}

std::string as_code(const std::string& text, Format format) {
  if (format == Format::kOrgMode) {
    // Org has no escape within verbatim text. A zero-width space keeps an equals sign from ending it.
    std::string inner = replaced(text, '|', "\\vert{}");
    for (std::size_t at = 0; (at = inner.find('=', at)) != std::string::npos;) {
      if (std::isalnum(static_cast<unsigned char>(inner[++at])) == 0) inner.insert(at, "\u200b");
    }
    return '=' + inner + '=';
  }
  const std::string escaped = replaced(text, '|', "\\|");
  if (format == Format::kAsciiDoc)
    return "`pass:c[" + replaced(escaped, ']', "\\]") + (text.ends_with('\\') ? " ]`" : "]`");
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", escaped);
}

std::string markup(const Results& results, Format format, const Presentation& presentation) {
  const bool asciidoc = format == Format::kAsciiDoc;
  const char* const rule = asciidoc                      ? "\n"
                           : format == Format::kMarkdown ? "|:---|---:|---:|---:|---:|\n"
                                                         : "|--+--+--+--+--|\n";
  std::string text = asciidoc ? "[cols=\"<,>,>,>,>\"]\n|===\n" : "";
  bool is_heading = true;
  for (Row& row : markup_rows(results, presentation)) {
    if (!is_heading) row[0] = as_code(row[0], format);
    for (const std::string& cell : row) text += "| " + cell + ' ';
    text += asciidoc ? "\n" : "|\n";
    if (std::exchange(is_heading, false)) text += rule;
  }
  return asciidoc ? text + "|===\n" : text;
}

// hyperfine's columns have no room for intervals and verdicts, so those follow in a table of their own.
std::string markdown_verdicts(const Results& results) {
  const auto code = [](const std::string& text) { return as_code(terminal::printable(text), Format::kMarkdown); };
  std::string rows;
  for (const Result& result : results.commands) {
    for (const Metric& metric : result.metrics) {
      const auto comparison = results.comparison(result, metric.name);
      if (!comparison || !(is_in_summary(results, metric) || metric.name == kPeakMemory)) continue;
      rows += fmt::format("| {} | {} | {} | {} |\n", code(result.name), code(metric.name), ratio_text(*comparison),
                          verdict(comparison->direction, metric.unit));
    }
  }
  if (rows.empty()) return "";
  return fmt::format("\n| Command | Figure | Ratio to {} [95% interval] | Verdict |\n|:---|:---|---:|:---|\n{}",
                     code(results.commands.front().name), rows);
}

// A document that holds such a table among other text is not ours to replace.
bool is_markup(const std::string& path, Format format) {
  const bool asciidoc = format == Format::kAsciiDoc;
  if (!counters::first_line_matches(path, asciidoc ? R"(^\[cols="<(,>)+"\])" : R"(^\| Command +\| +Mean \[)"))
    return false;
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  if (!std::getline(file, line) || !line.starts_with(asciidoc ? "|===" : format == Format::kMarkdown ? "|:-" : "|--"))
    return false;
  while (std::getline(file, line)) {
    if (!line.starts_with('|') && line.find_first_not_of('\r') != std::string::npos) return false;
  }
  return true;
}

bool is_export(const std::string& path, Format format) {
  if (format == Format::kCsv) return counters::first_line_matches(path, "^command,mean,stddev,median,user,system,");
  if (format != Format::kJson) return is_markup(path, format);
  return counters::is_json_with(path, [](const nlohmann::json& json) {
    return json.contains("/results/0/command"_json_pointer) && json.contains("/results/0/times"_json_pointer);
  });
}

}  // namespace

FileKind file_kind(Format format) {
  static constexpr const char* kNames[] = {"JSON", "CSV", "Markdown", "AsciiDoc", "Org"};
  return {fmt::format("a benchmark's {} export", kNames[static_cast<int>(format)]),
          [format](const std::string& path) { return is_export(path, format); }};
}

Json results_json(const Results& results) {
  static constexpr const char* kOrders[] = {"interleaved", "series", "turns"};
  Json json{{"version", kFormatVersion},
            {"order", kOrders[static_cast<int>(results.order)]},
            {"results", Json::array()},
            {"notes", notes_on(results)}};
  for (const Result& result : results.commands) json["results"].push_back(result_json(results, result));
  return json;
}

std::string exported(const Results& results, Format format, const Presentation& presentation) {
  if (format == Format::kJson) return indented_json(results_json(results));
  if (format == Format::kCsv) return csv(results);
  return markup(results, format, presentation) + (format == Format::kMarkdown ? markdown_verdicts(results) : "");
}

}  // namespace causal::bench
