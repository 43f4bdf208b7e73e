#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "bench/exports.h"
#include "bench/flags.h"
#include "bench/gate.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "counters/usage.h"

namespace causal::commands {
namespace {

using bench::Format;
using counters::require;

struct BenchFlags : bench::Flags {
  bench::Presentation presentation;
  std::map<Format, std::optional<std::string>> exports;
  std::optional<std::string> style;
  std::optional<double> slowdown;
  bool json = false;
};

Error export_error(const std::string& path) {
  return {fmt::format("cannot write {}: {}", path, std::strerror(errno)), "Choose another file to export to."};
}

// Before the runs, and without touching what the file holds.
void check_writable(const std::string& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  if (std::filesystem::is_fifo(path, ignored)) return;
  if (!std::ofstream(path, std::ios::app)) throw export_error(path);
  if (!existed) unlink(path.c_str());
}

void write_results(const bench::Results& results, BenchFlags& flags) {
  bool prints_table = flags.style != "none" && !flags.json;
  for (const auto& [format, path] : flags.exports) prints_table = prints_table && path != "-";
  flags.presentation.colour = flags.style.value_or("auto") == "auto" ? cli::uses_colour(stdout)
                                                                     : flags.style == "full" || flags.style == "color";
  if (prints_table) fmt::print("{}", results_text(results, flags.presentation));
  if (flags.json) fmt::print("{}", exported(results, Format::kJson, flags.presentation));
  for (const auto& [format, path] : flags.exports) {
    if (!path) continue;
    const std::string text = exported(results, format, flags.presentation);
    if (path == "-") {
      fmt::print("{}", text);
    } else if (!(std::ofstream(*path) << text << std::flush)) {
      throw export_error(*path);
    }
  }
  if (std::fflush(stdout) != 0) throw export_error("standard output");
}

int execute(BenchFlags& flags) {
  bench::Benchmark benchmark = plan_benchmark(flags);
  require(
      !flags.slowdown || (*flags.slowdown >= 0 && benchmark.candidates.size() > 1 && benchmark.effort.least_runs > 1),
      "--fail-if-slower has nothing to judge",
      "It needs a percentage of 0 or more, two commands, and two runs of each. The first command is the baseline.");
  for (const auto& [format, path] : flags.exports) {
    if (path && path != "-") check_writable(*path);
  }
  if (flags.style == "basic" || flags.style == "color" || flags.style == "none") benchmark.shows_progress = false;

  const bench::Results results = measure(std::move(benchmark));
  if (!results.commands.empty()) write_results(results, flags);
  if (results.interrupted) return bench::kInterruptedStatus;
  if (!flags.slowdown) return 0;
  const bench::GateVerdict gate = judge_slowdown(results, *flags.slowdown);
  for (const std::string& doubt : gate.doubts) cli::print_warning(doubt, "Narrow the interval with --precision.");
  for (const std::string& failure : gate.failures) cli::print_error(failure, "");
  return gate.failures.empty() ? 0 : exit_status::kCheckFailed;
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
      {"--max-time", "SECONDS", "Give up on --precision after this long for each command (default 60).",
       &f.most_seconds},
      {"--fail-if-slower", "PERCENT", "Exit with 3 if a command is slower than the baseline by more.", &f.slowdown},
      {"-s,--setup", "COMMAND", "Run this before each command's runs.", &f.setup},
      {"-p,--prepare", "COMMAND", "Run this before every run; give it once, or once for each command.", &f.prepare},
      {"-C,--conclude", "COMMAND", "Run this after every run; give it once, or once for each command.", &f.conclude},
      {"-c,--cleanup", "COMMAND", "Run this after each command's runs.", &f.cleanup},
      {"--order",
       "ORDER",
       "The order of runs (default: interleaved, but series with --setup or --cleanup).",
       &f.order,
       {"interleaved", "series"}},
      {"-L,--parameter-list", "NAME VALUES", "Put each of the comma-separated values for {NAME}.", &f.lists, {}, 2},
      {"-P,--parameter-scan", "NAME MIN MAX", "Put each number from MIN to MAX for {NAME}.", &f.scan, {}, 3},
      {"-D,--parameter-step-size", "STEP", "The step of a scan (default 1).", &f.step},
      {"-n,--command-name", "NAME", "A name to show for each command in turn.", &f.names},
      {"--reference", "COMMAND", "Measure this too, as the baseline.", &f.reference},
      {"--reference-name", "NAME", "A name to show for the reference.", &f.reference_name},
      {"-S,--shell", "SHELL", "The shell, or none (default: sh, if a command needs one).", &f.shell},
      {"-N", "", "Use no shell.", &f.no_shell},
      {"--input", "FILE", "The commands' standard input (default: null).", &f.input},
      {"--output", "WHERE", "The commands' standard output: null (default), pipe, inherit or a path.", &f.outputs},
      {"--show-output", "", "The same as --output inherit.", &f.show_output},
      {"-i,--ignore-failure", "[=CODES]", "Go on when a command fails, or exits with one of these, as in 1,3-5.",
       &f.ignored_codes},
      {"-e,--event", "EVENT", "Count this perf event too; repeatable.", &f.events},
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
      {"--export-markdown", "FILE", "Write the times as a Markdown table.", &f.exports[Format::kMarkdown]},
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
