#include <fmt/format.h>

#include <limits>

#include "base/error.h"
#include "base/perf/access.h"
#include "base/proc/machine.h"
#include "base/process/placement.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "commands/run_flags.h"
#include "report/report.h"
#include "run/local/launch.h"
#include "run/local/point_chooser.h"
#include "run/local/repeats.h"

namespace causal::commands {
namespace {

using namespace causal::run;

constexpr const char* kDefaultOutput = "profile.jsonl";
constexpr std::size_t kRowsInSummary = 5;

profile::Startup describe_run(const Program& program, bool use_perf, const std::string& label) {
  return {std::chrono::system_clock::now().time_since_epoch(),
          program.arguments,
          symbols::current_folder(),
          process::host_name(),
          proc::describe_machine(),
          use_perf ? "perf" : "timer",
          process::job_rank(),
          label};
}

report::Request own_records(const std::string& output, const profile::Writer& writer) {
  return {.inputs = {output}, .only_runs = writer.run_ids()};
}

void print_slice(const profile::Experiment& slice) {
  terminal::print_note(fmt::format("{} at {:.0f}% for {:.1f} ms",
                                   slice.speedup > 0 ? slice.selected.location : "baseline", 100 * slice.speedup,
                                   ratio(slice.duration, 1ms)));
}

void summarise(const std::string& output, const profile::Writer& writer) {
  if (writer.can_be_read_back()) {
    const report::TextStyle style{terminal::uses_colour(stderr), terminal::terminal_width(stderr), kRowsInSummary,
                                  false};
    const std::string text = '\n' + report::to_text(report::build(own_records(output, writer)), style) + '\n';
    std::fputs(text.c_str(), stderr);
  }
  terminal::print_note(fmt::format("to see the curves: causal plot{}",
                                   output == kDefaultOutput ? "" : " -i " + terminal::shell_quoted(output)));
}

process::Exit profile_program(const RunFlags& flags, const cli::Words& words) {
  const Options options = flags.options();
  const Program program = Program::named(words, "run");
  const std::optional<perf::Refusal> refusal = flags.sampler == "timer" ? std::nullopt : perf::refusal();
  if (refusal && flags.sampler == "perf")
    throw Error("perf events are refused: " + refusal->cause, refusal->remedy + " Or use --sampler timer.");
  if (refusal && proc::cpu_timers_interrupt_calls()) {
    throw Error("perf events are refused, and this kernel's CPU timers would interrupt the program's system calls: " +
                    refusal->cause,
                refusal->remedy + " If the program copes with EINTR, use --sampler timer.");
  }
  const bool use_perf = flags.sampler != "timer" && !refusal;

  LocalProgram subject(program, options, use_perf);
  const std::string output = process::expand_placeholders(!flags.output.empty() ? flags.output
                                                          : flags.legacy_format ? "profile.coz"
                                                                                : kDefaultOutput);
  profile::Writer writer(output, flags.legacy_format ? profile::Format::kLegacy : profile::Format::kJsonLines);
  if (flags.needs_result && !writer.can_be_read_back())
    throw Error("--fail-if-no-result must read the profile back", "Give -o a regular file.", exit_status::kUsage);
  writer.write(describe_run(program, use_perf, flags.label));
  Recorder recorder(subject, options, writer, std::random_device()());
  if (flags.verbose) recorder.on_slice = print_slice;
  Monitor monitor(subject, options, recorder, writer);
  if (refusal)
    monitor.warn({"sampler", "perf events are refused, so CPU timers are used: " + refusal->cause,
                  "Predictions are coarser. " + refusal->remedy});
  const InjectedLaunch launch(program, options, subject, monitor);
  std::optional<PointChooser> chooser;
  if (options.progress.empty() && !options.end_to_end && use_perf && !program.executable.uses_progress_points)
    chooser.emplace(subject, recorder, monitor);

  const bool repeats_until_limit = flags.end_to_end && (flags.until_sure || options.time_limit);
  const std::int64_t runs = flags.runs.value_or(repeats_until_limit ? std::numeric_limits<std::int64_t>::max() : 1);
  process::Exit exit;
  try {
    exit = record_runs(subject, recorder, launch.get(), runs, options.end_to_end, flags.prepare);
  } catch (const Error&) {
    recorder.recording().flush();
    throw;
  }
  monitor.close();
  try {
    if (recorder.recording().experiments() > 0 && writer.failure().empty()) summarise(output, writer);
  } catch (const Error& error) {
    terminal::print_warning(error.what(), error.remedy());  // The exit status stays the program's.
  }
  if (flags.needs_result && exit.code == 0 && exit.signal == 0)
    report::require_result(report::build(own_records(output, writer)));
  return exit;
}

}  // namespace

cli::Command run() {
  const auto flags = std::make_shared<RunFlags>();
  return {
      .name = "run",
      .summary = "Profile a program: find out what making each line faster would gain",
      .usage = "[OPTIONS] --- PROGRAM [ARGS...]",
      .options = flags->all_options(),
      .examples = {"causal run --- ./app", "causal run --until-sure -p handle_request --- ./server",
                   "causal run --end-to-end --runs 50 --- ./tool input.txt",
                   "causal run --fixed-line parse.c:120 --speedups 0,30,70 --- ./app"},
      .takes_program = true,
      .execute = [flags](const cli::Words& words) { return process::pass_on(profile_program(*flags, words)); },
  };
}

}  // namespace causal::commands
