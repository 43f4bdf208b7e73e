#include <fmt/core.h>

#include <limits>

#include "cli/error.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "commands/run_options.h"
#include "experiments/conductor.h"
#include "experiments/launch.h"
#include "process/perf_access.h"
#include "process/placement.h"
#include "report/report.h"

namespace causal::commands {
namespace {

using namespace experiments;

constexpr const char* kDefaultOutput = "profile.jsonl";
constexpr double kDefaultPrecision = 2;
constexpr std::size_t kRowsInSummary = 5;

profile::Startup describe_run(const Program& program, bool use_perf, const std::string& label) {
  return {std::chrono::system_clock::now().time_since_epoch(),
          program.arguments,
          symbols::current_folder(),
          process::host_name(),
          process::describe_machine(),
          use_perf ? "perf" : "timer",
          process::job_rank(),
          label};
}

report::Request own_records(const std::string& output, const profile::Writer& writer) {
  return {.inputs = {output}, .only_runs = writer.run_ids()};
}

// The scheduler's running estimates say when it is worth asking; the report, which the user will read, decides.
bool is_sure(const Laboratory& lab, std::size_t point, double precision, const std::string& output,
             const profile::Writer& writer) {
  if (!lab.scheduler.is_sure(point, precision, lab.fixed_targets())) return false;
  if (!writer.can_be_read_back()) return true;
  const analysis::Report result = report::build(own_records(output, writer));
  if (result.points.empty() || result.points.front().targets.empty()) return false;
  const auto& interval = result.points.front().targets.front().noise;
  return interval && interval->high - interval->low <= 2 * precision;
}

void summarise(const std::string& output, const profile::Writer& writer) {
  if (writer.can_be_read_back()) {
    const report::TextStyle style{cli::uses_colour(stderr), cli::terminal_width(stderr), kRowsInSummary, false};
    const std::string text = '\n' + report::to_text(report::build(own_records(output, writer)), style) + '\n';
    std::fputs(text.c_str(), stderr);
  }
  cli::print_note(fmt::format("to see the curves: causal plot{}",
                              output == kDefaultOutput ? "" : " -i " + cli::shell_quoted(output)));
}

process::Exit profile_program(const RunOptions& options, const cli::Words& words) {
  const Question question = options.question();
  const std::optional<Duration> time_limit = options.time_limit();
  const Program program = Program::named(words, "run");
  const std::optional<process::Refusal> refusal = options.sampler == "timer" ? std::nullopt : process::perf_refusal();
  if (refusal && options.sampler == "perf")
    throw Error("perf events are refused: " + refusal->cause, refusal->remedy + " Or use --sampler timer.");
  if (refusal && process::cpu_timers_interrupt_calls()) {
    throw Error("perf events are refused, and this kernel's CPU timers would interrupt the program's system calls: " +
                    refusal->cause,
                refusal->remedy + " If the program copes with EINTR, use --sampler timer.");
  }
  const bool use_perf = options.sampler != "timer" && !refusal;

  Laboratory lab(program, question, use_perf);
  const std::string output = process::expand_placeholders(!options.output.empty() ? options.output
                                                          : options.legacy_format ? "profile.coz"
                                                                                  : kDefaultOutput);
  profile::Writer writer(output, options.legacy_format ? profile::Format::kLegacy : profile::Format::kJsonLines);
  writer.write(describe_run(program, use_perf, options.label));
  Supervisor supervisor(lab, writer, time_limit, options.verbose);
  if (options.until_sure) {
    supervisor.end_when([&] {
      return is_sure(lab, supervisor.pace(), options.precision.value_or(kDefaultPrecision) / 100, output, writer);
    });
  }
  if (refusal)
    supervisor.warn({"sampler", "perf events are refused, so CPU timers are used: " + refusal->cause,
                     "Predictions are coarser. " + refusal->remedy});
  const InjectedLaunch launch(program, lab, supervisor);

  const bool repeats_until_limit = options.end_to_end && (options.until_sure || time_limit);
  const std::int64_t runs = options.runs.value_or(repeats_until_limit ? std::numeric_limits<std::int64_t>::max() : 1);
  const process::Exit exit = Conductor(lab, supervisor, runs).conduct(launch.get());
  supervisor.close();
  try {
    if (supervisor.experiments() > 0 && writer.failure().empty()) summarise(output, writer);
  } catch (const Error& error) {
    cli::print_warning(error.what(), error.remedy());  // The exit status stays the program's.
  }
  return exit;
}

}  // namespace

cli::Command run() {
  const auto options = std::make_shared<RunOptions>();
  return {
      .name = "run",
      .summary = "Profile a program: find out what making each line faster would gain",
      .usage = "[OPTIONS] --- PROGRAM [ARGS...]",
      .options = options->all_options(),
      .examples = {"causal run --- ./app", "causal run --until-sure -p handle_request --- ./server",
                   "causal run --end-to-end --runs 50 --- ./tool input.txt",
                   "causal run --fixed-line parse.c:120 --speedups 0,30,70 --- ./app"},
      .takes_program = true,
      .execute = [options](const cli::Words& words) { return process::pass_on(profile_program(*options, words)); },
  };
}

}  // namespace causal::commands
