#include "tools/split_lock/display.h"

#include <fmt/format.h>

#include "base/terminal/table.h"
#include "base/terminal/terminal.h"
#include "counters/figures.h"
#include "counters/json.h"
#include "tools/split_lock/locked_access.h"

namespace causal::split_lock {
namespace {

using counters::percent_text;
using terminal::Row;

constexpr int kFormatVersion = 1;
constexpr std::string_view kPeriodAlignment = "rlrrr";
constexpr std::size_t kShownSites = 20;
constexpr std::size_t kShownChains = 3;

std::optional<double> share(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<Row> period_rows(const Findings& findings, const Period& period) {
  std::vector<Row> rows{findings.method == Method::kCounter
                            ? Row{"time", "where", "split locks", "running"}
                            : Row{"time", "where", "samples", "in split locks", "share of time"}};
  const std::string time = fmt::format("{:.3f}", period.end);
  for (const auto& [place, counts] : period.counts) {
    rows.push_back({time, place, count_text(counts[0]), percent_text(counts[0].running)});
  }
  for (const auto& [place, seen] : period.shares) {
    rows.push_back({time, place, std::to_string(seen.all.samples), std::to_string(seen.hits.samples),
                    percent_text(share(seen.hits.weight, seen.all.weight))});
  }
  return rows;
}

std::string site_text(const counters::Site& site) {
  return terminal::printable(site.function.empty() ? site.location : site.location + " in " + site.function);
}

std::string finding_text(const Findings& findings, const Finding& finding) {
  std::string text = fmt::format(
      "\n{}{}\n  {} of {} (samples: {}), {} mode\n", finding.confirmed ? "" : "unconfirmed: ", site_text(finding.site),
      percent_text(share(finding.tally.weight, findings.tally.weight)),
      findings.method == Method::kTimer ? "CPU time" : "split locks", finding.tally.samples, mode_name(finding.mode));
  if (!finding.confirmed)
    text += fmt::format("  {} would split here, but it may have been jumped over\n", finding.instruction);
  for (const Operand& operand : finding.operands) {
    const std::string name = operand.variable.value_or(operand.mapping);
    text += fmt::format("  {} of {} bytes at {:#x}{}, byte {} of its cache line\n", finding.instruction, finding.size,
                        raw(operand.address), name.empty() ? "" : " (" + terminal::printable(name) + ')',
                        raw(operand.address) % kLineBytes);
  }
  for (std::size_t i = 0; i < std::min(finding.chains.size(), kShownChains); ++i) {
    text += fmt::format("  {} called from\n", percent_text(share(finding.chains[i].samples, finding.tally.samples)));
    for (const counters::Site& caller : finding.chains[i].callers) text += "    " + site_text(caller) + '\n';
  }
  return text;
}

Json period_json(const Period& period) {
  Json json{{"time", period.end}, {"rows", Json::array()}};
  for (const auto& [place, counts] : period.counts) json["rows"].push_back({{"where", place}, {"count", counts[0]}});
  for (const auto& [place, seen] : period.shares) {
    json["rows"].push_back({{"where", place},
                            {"samples", seen.all.samples},
                            {"hits", seen.hits.samples},
                            {"share", or_null(share(seen.hits.weight, seen.all.weight))}});
  }
  return json;
}

Json finding_json(const Findings& findings, const Finding& finding) {
  Json json = finding.site;
  json.update({{"mode", mode_name(finding.mode)},
               {"confirmed", finding.confirmed},
               {"samples", finding.tally.samples},
               {"share", or_null(share(finding.tally.weight, findings.tally.weight))},
               {"instruction", or_null(finding.instruction)},
               {"size", finding.size != 0 ? Json(finding.size) : Json()},
               {"operands", Json::array()},
               {"threads", Json::array()},
               {"chains", Json::array()}});
  for (const Operand& operand : finding.operands) {
    json["operands"].push_back({{"address", fmt::format("{:#x}", raw(operand.address))},
                                {"line_offset", raw(operand.address) % kLineBytes},
                                {"variable", or_null(operand.variable)},
                                {"mapping", or_null(operand.mapping)}});
  }
  for (const auto& [thread, samples] : finding.threads)
    json["threads"].push_back({{"thread", thread}, {"samples", samples}});
  for (const Chain& chain : finding.chains)
    json["chains"].push_back({{"samples", chain.samples}, {"callers", chain.callers}});
  return json;
}

}  // namespace

std::string hit_text(const Hit& hit) {
  return fmt::format("{:.6f} process {} thread {} cpu {} {} {:#x} {}\n", hit.time, hit.sample.process,
                     hit.sample.thread, hit.sample.cpu, mode_name(hit.sample.mode), raw(hit.sample.code),
                     site_text(hit.site));
}

std::string latest_interval_text(const Findings& findings) {
  return terminal::streamed_table(kPeriodAlignment, period_rows(findings, findings.intervals.back()),
                                  findings.intervals.size() == 1);
}

std::string findings_text(const Findings& findings) {
  std::string text = fmt::format(
      "{}kernel policy: {} ({})\nmethod: {}\n\n{}", findings.intervals.empty() ? "" : "\n",
      terminal::printable(findings.policy.mode), findings.policy.effect,
      findings.method == Method::kTimer
          ? fmt::format("a timer sample every {} µs", findings.period / 1000)
          : fmt::format("{}, with a sample every {} events", terminal::printable(findings.event), findings.period),
      terminal::table(kPeriodAlignment, period_rows(findings, findings.total)));
  const std::size_t shown = std::min(findings.sites.size(), kShownSites);
  for (std::size_t i = 0; i < shown; ++i) text += finding_text(findings, findings.sites[i]);
  if (shown < findings.sites.size())
    text += fmt::format("\n... and {} more; --json lists them\n", findings.sites.size() - shown);
  text += findings.found
              ? "\nTo cure a split lock, align its variable to its own size; look for packed structs and casts.\n"
              : "\nNo split lock was seen.\n";
  return text + counters::notes_text(findings.notes);
}

std::string findings_json(const Findings& findings) {
  Json json{{"version", kFormatVersion},
            {"found", findings.found},
            {"method", findings.method == Method::kTimer ? "timer" : "counter"},
            {"event", findings.event},
            {"period", findings.period},
            {"policy", {{"mode", findings.policy.mode}, {"effect", findings.policy.effect}}},
            {"samples", findings.tally.samples},
            {"total", period_json(findings.total)},
            {"intervals", Json::array()},
            {"sites", Json::array()},
            {"notes", findings.notes}};
  for (const Period& interval : findings.intervals) json["intervals"].push_back(period_json(interval));
  for (const Finding& finding : findings.sites) json["sites"].push_back(finding_json(findings, finding));
  return indented_json(json);
}

}  // namespace causal::split_lock
