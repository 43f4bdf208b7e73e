#include <filesystem>
#include <memory>
#include <set>

#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "counters/report_file.h"
#include "counters/usage.h"
#include "tools/bench/exports.h"
#include "tools/bench/flags.h"
#include "tools/bench/gate.h"

namespace causal::commands {
namespace {

using bench::Format;
using counters::require;

struct BenchFlags : bench::Flags {
  bench::Presentation presentation;
  std::map<Format, std::optional<std::string>> exports;
  std::optional<std::string> style;
  bool json = false;
};

void check_exports(const BenchFlags& flags) {
  std::set<std::filesystem::path> files;
  for (const auto& [format, path] : flags.exports) {
    if (!path || is_standard_output(*path)) continue;
    counters::check_output(*path, file_kind(format));
    require(
        std::filesystem::is_other(*path) || files.insert(std::filesystem::absolute(*path).lexically_normal()).second,
        "two exports go to " + *path, "Give each a file of its own.");
  }
}

void write_results(const bench::Results& results, BenchFlags& flags) {
  bool prints_table = flags.style != "none" && !flags.json;
  for (const auto& [format, path] : flags.exports) prints_table = prints_table && !(path && is_standard_output(*path));
  flags.presentation.colour = flags.style.value_or("auto") == "auto" ? terminal::uses_colour(stdout)
                                                                     : flags.style == "full" || flags.style == "color";
  if (prints_table) terminal::print_output(results_text(results, flags.presentation));
  if (flags.json) terminal::print_output(exported(results, Format::kJson, flags.presentation));
  for (const auto& [format, path] : flags.exports) {
    if (path) write_output(*path, file_kind(format), exported(results, format, flags.presentation));
  }
}

int execute(BenchFlags& flags) {
  bench::Benchmark benchmark = plan_benchmark(flags);
  check_exports(flags);
  if (flags.style == "basic" || flags.style == "color" || flags.style == "none") benchmark.shows_progress = false;

  const bench::Results results = measure(benchmark);
  if (!results.commands.empty()) write_results(results, flags);
  if (results.interrupted) return bench::kInterruptedStatus;
  const bench::GateVerdict gate = judge(results, benchmark.limits);
  for (const std::string& failure : gate.failures) terminal::print_error(failure, "");
  for (const std::string& doubt : gate.undecided) {
    terminal::print_error(doubt, flags.runs || flags.most_runs
                                     ? "Allow more runs, or raise the limit."
                                     : "Raise --max-time or the limit, or use a quieter machine.");
  }
  return gate.failures.empty() && gate.undecided.empty() ? 0 : exit_status::kCheckFailed;
}

std::vector<cli::Option> options(BenchFlags& f) {
  return {
      {"commands", "COMMAND...", "The commands, each in quotes. The first is the baseline.", &f.commands},
      {"-w,--warmup", "N", "Runs of each command before measuring (default 0).", &f.warmups},
      {"-r,--runs", "N", "Exactly this many runs of each command.", &f.runs},
      {"-m,--min-runs", "N", "At least this many runs (default 10).", &f.least_runs},
      {"-M,--max-runs", "N", "At most this many runs.", &f.most_runs},
      {"--min-benchmarking-time", "SECONDS", "At least this long for each command (default 3).", &f.least_seconds},
      {"--precision", "PERCENT", "Run until each 95% interval is within this of its ratio.", &f.precision},
      {"--max-time", "SECONDS", "Give up on --precision or a gate after this long for each command (default 60).",
       &f.most_seconds},
      {"--fail-if-slower", "PERCENT", "Exit with 3 unless each command is shown to be at most this much slower.",
       &f.slowdown},
      {"--fail-if-worse", "FIGURE=PERCENT",
       "The same for another figure, as in peak-memory=10 or throughput=5; repeatable.", &f.limits},
      {"--baseline", "FILE", "Compare with the result that --export-json stored there.", &f.baseline},
      {"-s,--setup", "COMMAND", "Run this before each turn of a command's runs.", &f.setup},
      {"-p,--prepare", "COMMAND", "Run this before every run; give it once, or once for each command.", &f.prepare},
      {"-C,--conclude", "COMMAND", "Run this after every run; give it once, or once for each command.", &f.conclude},
      {"-c,--cleanup", "COMMAND", "Run this after each turn of a command's runs.", &f.cleanup},
      {"--order",
       "ORDER",
       "The order of runs (default: interleaved, but turns with --setup or --cleanup).",
       &f.order,
       {"interleaved", "turns", "series"}},
      {"-L,--parameter-list", "NAME VALUES", "Put each of the comma-separated values for {NAME}.", &f.lists, {}, 2},
      {"-P,--parameter-scan", "NAME MIN MAX", "Put each number from MIN to MAX for {NAME}.", &f.scan, {}, 3},
      {"-D,--parameter-step-size", "STEP", "The step of a scan (default 1).", &f.step},
      {"-n,--command-name", "NAME", "A name to show for each command in turn.", &f.names},
      {"--reference", "COMMAND", "Measure this too, as the baseline.", &f.reference},
      {"--reference-name", "NAME", "A name to show for the reference.", &f.reference_name},
      {"-S,--shell", "SHELL", "The shell, or none (default: sh).", &f.shell},
      {"-N", "", "Use no shell.", &f.no_shell},
      {"--input", "FILE", "The commands' standard input (default: null).", &f.input},
      {"--output", "WHERE", "The commands' standard output: null (default), pipe, inherit or a path.", &f.outputs},
      {"--show-output", "", "The same as --output inherit.", &f.show_output},
      {"-i,--ignore-failure", "[=CODES]", "Go on when a command fails, or exits with one of these, as in 1,3-5.",
       &f.ignored_codes},
      {"-e,--event", "EVENT", "Count this perf event too; repeatable.", &f.events},
      {"--progress", "PLACE", "Count visits to FILE:LINE or to a function, as a throughput; repeatable.", &f.places},
      {"--read-rate", "NAME=PATTERN", "Read a figure of which more is better from the output; repeatable.", &f.rates},
      {"--read-cost", "NAME=PATTERN", "The same, for a figure of which less is better.", &f.costs},
      {"--progress-points", "", "Count progress points even if none is seen in the programs.", &f.progress_points},
      {"--no-progress-points", "", "Do not count progress points.", &f.no_progress_points},
      {"-u,--time-unit",
       "UNIT",
       "The unit of the times that are shown.",
       &f.presentation.time_unit,
       {"microsecond", "millisecond", "second"}},
      {"--sort",
       "KEY",
       "The order of the summary and of exported tables.",
       &f.presentation.sort,
       {"auto", "command", "mean-time"}},
      {"--style",
       "STYLE",
       "Whether to use colour and a progress bar (default auto).",
       &f.style,
       {"auto", "basic", "full", "nocolor", "color", "none"}},
      {"--json", "", "Print JSON instead of the tables.", &f.json},
      {"--export-json", "FILE", "Write every run as JSON; - is standard output.", &f.exports[Format::kJson]},
      {"--export-csv", "FILE", "Write the times as CSV.", &f.exports[Format::kCsv]},
      {"--export-markdown", "FILE", "Write the times and the verdicts as Markdown tables.",
       &f.exports[Format::kMarkdown]},
      {"--export-asciidoc", "FILE", "Write the times as an AsciiDoc table.", &f.exports[Format::kAsciiDoc]},
      {"--export-orgmode", "FILE", "Write the times as an Org table.", &f.exports[Format::kOrgMode]},
  };
}

}  // namespace

cli::Command bench() {
  const auto flags = std::make_shared<BenchFlags>();
  return {.name = "bench",
          .summary = "Compare commands by time, memory and hardware counters",
          .usage = "[OPTIONS] COMMAND...",
          .options = options(*flags),
          .examples = {"causal bench './old input' './new input'",
                       "causal bench -w 3 -P jobs 1 4 'make -j{jobs}' -p 'make clean'",
                       "causal bench --precision 1 --fail-if-slower 3 ./main ./branch"},
          .execute = [flags](const cli::Words&) { return execute(*flags); }};
}

}  // namespace causal::commands
