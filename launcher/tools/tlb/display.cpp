#include "tools/tlb/display.h"

#include <fmt/format.h>

#include "base/terminal/amounts.h"
#include "base/terminal/table.h"
#include "counters/figures.h"
#include "counters/json.h"

namespace causal::tlb {
namespace {

using counters::Count;
using counters::percent_text;
using terminal::Row;

constexpr int kFormatVersion = 1;
constexpr std::string_view kCountAlignment = "rlrrrrrrrrrrrr";

// A heading, and a row for each place. Events that were refused have no column; a note gives the reason.
std::vector<Row> count_rows(const Observation& seen, const Period& period) {
  const Meaning& meaning = seen.meaning;
  std::vector<Row> rows(1);
  for (const auto& [place, row_counts] : period.rows) {
    const std::vector<Count>& counts = row_counts;
    rows.front().clear();
    rows.emplace_back();
    const auto cell = [&](const std::string& heading, const std::string& text) {
      rows.front().push_back(heading);
      rows.back().push_back(text);
    };
    cell("time", fmt::format("{:.3f}", period.end));
    cell("where", place);
    for (const auto& [accesses, misses] : {std::pair(kLoads, kLoadMisses), std::pair(kStores, kStoreMisses)}) {
      if (!seen.opened[accesses] && !seen.opened[misses]) continue;
      cell(meaning.labels[accesses], count_text(counts[accesses]));
      cell(meaning.labels[misses], count_text(counts[misses]));
      cell(meaning.hit_label, percent_text(hit_rate(counts[accesses], counts[misses]), 2));
    }
    if (seen.opened[kLoadMisses]) {
      const auto rate = misses_per_thousand_instructions(counts, meaning);
      cell(meaning.misses_are_walks ? "walks/1k ins" : "misses/1k ins", rate ? fmt::format("{:.3f}", *rate) : "n/a");
      cell("running", percent_text(running_share(counts)));
    } else {
      cell("dTLB misses", "n/a");
    }
    if (counts.size() > kMajorFaults) {
      cell("minor faults", count_text(counts[kMinorFaults]));
      cell("major faults", count_text(counts[kMajorFaults]));
    }
    cell("machine's shootdowns", rows.size() > period.rows.size() ? count_text(period.shootdowns) : "");
  }
  return rows;
}

std::string section(const std::string& title, std::string_view alignment, std::vector<Row> rows, std::size_t top) {
  const std::size_t hidden = rows.size() - 1 > top ? rows.size() - 1 - top : 0;
  rows.resize(rows.size() - hidden);
  return fmt::format("\n{}\n{}{}", title, terminal::table(alignment, rows),
                     hidden > 0 ? fmt::format("  ... and {} more\n", hidden) : "");
}

std::string attribution_text(const Attributed& attributed, std::size_t top) {
  if (attributed.events == 0) return "";
  const auto row = [&](std::uint64_t events, const std::string& what) {
    return Row{fmt::format("{}{}", attributed.period > 1 ? "~" : "", events),
               percent_text(static_cast<double>(events) / static_cast<double>(attributed.events)), what};
  };
  std::vector<Row> sites{{"count", "share", "line", "function"}};
  for (const SiteCount& count : attributed.sites) {
    sites.emplace_back(row(count.events, count.site.location))
        .push_back(count.site.function + (count.via.empty() ? "" : " (in " + count.via + ')'));
  }
  std::vector<Row> mappings{{"count", "share", "mapping"}};
  for (const MappingCount& count : attributed.mappings) mappings.push_back(row(count.events, count.name));
  return section(attributed.name + " by line", "rrll", sites, top) +
         (attributed.mappings.empty() ? "" : section(attributed.name + " by mapping", "rrl", mappings, top));
}

std::string coverage_text(const Observation& seen, std::size_t top) {
  const std::string title =
      fmt::format("huge pages (transparent mode: {})", seen.huge_page_mode.empty() ? "none" : seen.huge_page_mode);
  if (seen.mappings.empty()) return fmt::format("\n{}\n  no mapping was seen with 2 MiB or more resident\n", title);
  std::vector<Row> rows{{"resident", "in huge pages", "eligible", "process", "address", "mapping"}};
  for (const LargeMapping& large : seen.mappings) {
    const auto resident = static_cast<double>(large.resident_bytes);
    rows.push_back({terminal::bytes_text(resident), percent_text(static_cast<double>(large.huge_bytes) / resident),
                    large.eligible ? "yes" : "no", std::to_string(large.process),
                    fmt::format("{:#x}", raw(large.mapping.begin)), mapping_label(large.mapping)});
  }
  return section(title, "rrlrll", rows, top);
}

Json period_json(const Observation& seen, const Period& period) {
  Json json{{"time", period.end}, {"shootdowns", period.shootdowns}};
  for (const auto& [place, counts] : period.rows) {
    Json row{{"where", place}};
    for (std::size_t event = 0; event < counts.size(); ++event) row["counts"][seen.event_names[event]] = counts[event];
    row["load_hit_rate"] = or_null(hit_rate(counts[kLoads], counts[kLoadMisses]));
    row["store_hit_rate"] = or_null(hit_rate(counts[kStores], counts[kStoreMisses]));
    row["misses_per_1000_instructions"] = or_null(misses_per_thousand_instructions(counts, seen.meaning));
    json["rows"].push_back(std::move(row));
  }
  return json;
}

Json attribution_json(const Attributed& attributed) {
  Json json{{"period", attributed.period},
            {"unavailable", or_null(attributed.reason)},
            {"sites", Json::array()},
            {"mappings", Json::array()}};
  for (const SiteCount& count : attributed.sites) {
    json["sites"].emplace_back(count.site).update({{"via", or_null(count.via)}, {"count", count.events}});
  }
  for (const MappingCount& count : attributed.mappings) {
    json["mappings"].push_back({{"mapping", count.name}, {"count", count.events}});
  }
  return json;
}

}  // namespace

std::string latest_interval_text(const Observation& seen) {
  return terminal::streamed_table(kCountAlignment, count_rows(seen, seen.intervals.back()), seen.intervals.size() == 1);
}

std::string observation_text(const Observation& seen, std::size_t top) {
  std::string text =
      fmt::format("{}total, in user {}mode\n{}", seen.intervals.empty() ? "" : "\n", seen.kernel ? "and kernel " : "",
                  terminal::table(kCountAlignment, count_rows(seen, seen.total)));
  for (const Attributed& attributed : seen.attributions) text += attribution_text(attributed, top);
  return text + coverage_text(seen, top) + counters::notes_text(seen.notes);
}

std::string observation_json(const Observation& seen) {
  Json json{{"version", kFormatVersion}, {"kernel", seen.kernel}, {"misses_are_walks", seen.meaning.misses_are_walks}};
  for (std::size_t role = 0; role < seen.meaning.labels.size(); ++role) {
    json["labels"][seen.event_names[role]] = seen.meaning.labels[role];
  }
  json["total"] = period_json(seen, seen.total);
  json["intervals"] = Json::array();
  for (const Period& interval : seen.intervals) json["intervals"].push_back(period_json(seen, interval));
  json["samples"] = Json::object();
  for (const Attributed& attributed : seen.attributions)
    json["samples"][attributed.name] = attribution_json(attributed);
  json["huge_pages"] = {{"mode", or_null(seen.huge_page_mode)}, {"mappings", Json::array()}};
  for (const LargeMapping& large : seen.mappings) {
    json["huge_pages"]["mappings"].push_back({{"process", large.process},
                                              {"address", fmt::format("{:#x}", raw(large.mapping.begin))},
                                              {"mapping", mapping_label(large.mapping)},
                                              {"resident_bytes", large.resident_bytes},
                                              {"huge_bytes", large.huge_bytes},
                                              {"eligible", large.eligible}});
  }
  json["notes"] = seen.notes;
  return indented_json(json);
}

}  // namespace causal::tlb
