#include <memory>
#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "commands/huge_page_trial.h"
#include "counters/usage.h"
#include "tools/bench/exports.h"
#include "tools/tlb/display.h"

namespace causal::commands {
namespace {

using counters::positive;
using counters::require;

constexpr std::int64_t kMissPeriod = 10007;  // A prime, so that it does not keep step with a loop.

struct TlbFlags {
  counters::WatchFlags watch;
  cli::Words events;
  std::optional<std::int64_t> miss_period, fault_period, top, runs;
  bool try_huge_pages = false;
};

bool is_tlb_report(const std::string& path) {
  const auto has_fields = [](const nlohmann::json& json) {
    const auto first_command = "/results/0/command"_json_pointer;
    return json.contains("misses_are_walks") ||
           (json.contains(first_command) && json[first_command] == "without huge pages");
  };
  return counters::first_line_matches(
             path, "^total, in user |^ +time +where .* shootdowns|^Benchmark 1: without huge pages") ||
         counters::is_json_with(path, has_fields);
}

FileKind report_kind() { return {"a report of `causal tlb`", is_tlb_report}; }

int execute_trial(const TlbFlags& flags, const cli::Words& program) {
  require(!program.empty() && !flags.watch.selects_target() && !flags.watch.interval && !flags.watch.duration,
          "--try-huge-pages runs a command, many times and to its end",
          "Give the command after ---, with no other target, interval or duration.");
  counters::Watch watch(flags.watch, program, report_kind());
  const bench::Results results = try_huge_pages(program, flags.runs);
  watch.report().finish(flags.watch.json ? exported(results, bench::Format::kJson, {}) : results_text(results, {}));
  return results.interrupted ? bench::kInterruptedStatus : 0;
}

int execute(const TlbFlags& flags, const cli::Words& program) {
  require(!flags.runs || flags.try_huge_pages, "--runs is for --try-huge-pages", "Add that, or leave --runs out.");
  if (flags.try_huge_pages) return execute_trial(flags, program);
  const tlb::Settings settings{flags.events, positive("--period", flags.miss_period.value_or(kMissPeriod)),
                               positive("--fault-period", flags.fault_period.value_or(1))};
  const std::size_t top = positive("--top", flags.top.value_or(10));
  counters::Watch watch(flags.watch, program, report_kind());
  tlb::Observation seen = tlb::observe(watch, settings, [&](const tlb::Observation& so_far) {
    if (!flags.watch.json) watch.report().print(latest_interval_text(so_far));
  });
  if (flags.watch.quiet && !flags.watch.json) seen.notes.clear();
  watch.report().finish(flags.watch.json ? observation_json(seen) : observation_text(seen, top));
  return process::pass_on(seen.exit);
}

}  // namespace

cli::Command tlb() {
  const auto flags = std::make_shared<TlbFlags>();
  std::vector<cli::Option> options = flags->watch.options();
  options.insert(
      options.end(),
      {{"--try-huge-pages", "", "Measure the command without huge pages and with them.", &flags->try_huge_pages},
       {"-r,--runs", "N", "Runs of each kind for --try-huge-pages (default: at least 10, and 3 seconds).",
        &flags->runs},
       {"-T,--period", "N", "Sample one dTLB miss in this many (default 10007).", &flags->miss_period},
       {"--fault-period", "N", "Sample one page fault in this many (default 1).", &flags->fault_period},
       {"--top", "N", "Rows in each list (default 10).", &flags->top},
       {"-e,--event", "ROLE=EVENT", "Use another event for loads, load-misses, stores, store-misses or instructions.",
        &flags->events}});
  return {
      .name = "tlb",
      .summary = "Show TLB misses, page faults and the use of huge pages",
      .usage = "[OPTIONS] [--- PROGRAM [ARGS...]]",
      .options = std::move(options),
      .examples = {"causal tlb --- ./app input", "causal tlb -p 1234 -i 1000", "causal tlb --try-huge-pages --- ./app"},
      .takes_program = true,
      .execute = [flags](const cli::Words& program) { return execute(*flags, program); }};
}

}  // namespace causal::commands
