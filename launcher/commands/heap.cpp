#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/terminal/amounts.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "tools/heap/figures.h"
#include "tools/heap/recorder.h"
#include "tools/heap/report.h"

namespace causal::commands {
namespace {

struct HeapFlags {
  std::string output{heap::kDefaultFile};
  std::optional<std::int64_t> sample;
  std::optional<double> interval;
  std::optional<std::string> snapshot;
  symbols::Scope scope;
  heap::Limits limits;
};

heap::Plan plan_for(const HeapFlags& options, const cli::Words& program) {
  constexpr std::int64_t kLongestPeriod = 1 << 30;
  constexpr double kLongestInterval = 24 * 3600 * 1000;
  if (program.empty()) {
    throw Error("there is no program to run", "Put it after ---, as in `causal heap --- ./app`.", exit_status::kUsage);
  }
  if (options.sample && (*options.sample < 1 || *options.sample > kLongestPeriod)) {
    throw Error(fmt::format("--sample must be from 1 to {} bytes", kLongestPeriod),
                "524288 suits most programs. Leave it out to record every block.", exit_status::kUsage);
  }
  heap::Plan plan{program, options.output, options.sample.value_or(0), std::nullopt, options.scope};
  if (options.interval) {
    if (!(*options.interval >= 1 && *options.interval <= kLongestInterval)) {
      throw Error("--interval must be from 1 millisecond to a day", "Give it in milliseconds.", exit_status::kUsage);
    }
    plan.interval =
        std::chrono::duration_cast<heap::Nanoseconds>(std::chrono::duration<double, std::milli>(*options.interval));
  }
  return plan;
}

int execute(const HeapFlags& options, const cli::Words& program) {
  if (options.snapshot) {
    if (!program.empty()) {
      throw Error("--snapshot is for a run that has already started",
                  "Start the program without it, then ask from another shell.", exit_status::kUsage);
    }
    heap::request_snapshot(options.output, *options.snapshot);
    return 0;
  }
  if (std::error_code missing; !options.limits.is_empty() && std::filesystem::is_other(options.output, missing))
    throw Error("a limit must read the heap file back", "Give -o a regular file.", exit_status::kUsage);
  const heap::Result result = heap::record(plan_for(options, program));
  for (const std::string& note : result.notes) terminal::print_note(note);
  if (result.file != options.output) {
    terminal::print_note(fmt::format("{}, so {} keeps the earlier recording, and this one is in {}",
                                     result.processes == 0 ? "nothing was recorded" : "the program failed at once",
                                     options.output, result.file));
  }
  if (result.processes != 0) {
    terminal::print_note(fmt::format("the heap that was seen peaked at {}. For who held it: causal report -i {}",
                                     terminal::bytes_text(result.peak_bytes), terminal::shell_quoted(result.file)));
  }
  if (result.exit.code == 0 && result.exit.signal == 0) heap::enforce_limits(result.file, {.limits = options.limits});
  return process::pass_on(result.exit);
}

}  // namespace

cli::Command heap() {
  const auto options = std::make_shared<HeapFlags>();
  cli::Command command{
      .name = "heap",
      .summary = "Record who holds a program's memory, over time",
      .usage = "[OPTIONS] --- PROGRAM [ARGS...]",
      .options =
          {
              {"-o,--output", "FILE", "The heap file; an earlier one is replaced at the end (default: causal.heap).",
               &options->output},
              {"--sample", "BYTES", "Estimate from one sample in about this many bytes (default: record every block).",
               &options->sample},
              {"--interval", "MS",
               "The time between snapshots (default: a twentieth of the run so far, from 20 ms to 10 s).",
               &options->interval},
              {"-b,--binary-scope", "PATTERN",
               "Binaries whose frames may be sites; % matches anything (default: all but the system's).",
               &options->scope.binaries},
              {"-s,--source-scope", "PATTERN", "Source files whose lines may be sites (default: all but the system's).",
               &options->scope.sources},
              {"--exclude", "PATTERN", "Binaries or source files that are never sites.", &options->scope.excluded},
              {"--snapshot", "NAME", "Run nothing: ask the run that is writing the heap file for a snapshot.",
               &options->snapshot},
          },
      .examples = {"causal heap --- ./app", "causal heap --sample 524288 -o server.heap --- ./server",
                   "causal heap -o server.heap --snapshot warmed-up"},
      .takes_program = true,
      .execute = [options](const cli::Words& program) { return execute(*options, program); },
  };
  options->limits.add_options(command.options);
  return command;
}

}  // namespace causal::commands
