#include <limits>

#include "base/error.h"
#include "commands/commands.h"
#include "commands/job.h"
#include "commands/profiling.h"
#include "run/local/launch.h"
#include "run/local/point_chooser.h"
#include "run/local/repeats.h"

namespace causal::commands {
namespace {

using namespace causal::run;

process::Exit profile_program(const RunFlags& flags, const cli::Words& words) {
  const Options options = flags.options();
  const Program program = Program::named(words, "run");
  if (is_rank_of_mpi_job(flags, program)) return {profile_rank(flags, program)};
  if (flags.rank) {
    throw Error("--rank is given outside an MPI job",
                "Start each rank under the profiler: mpirun -n 4 causal run --rank 1 --- ./app", exit_status::kUsage);
  }
  const Sampler sampler = choose_sampler(flags);
  LocalProgram subject(program, options, sampler.uses_perf);
  OpenProfile profile(flags, program.arguments, symbols::current_folder(), sampler);
  Recorder recorder(subject, options, profile.writer(), std::random_device()());
  if (flags.verbose) recorder.on_slice = print_slice;
  Monitor monitor(subject, options, recorder, profile.writer());
  if (sampler.warning) monitor.warn(*sampler.warning);
  const InjectedLaunch launch(program, options, subject, monitor);
  std::optional<PointChooser> chooser;
  if (options.progress.empty() && !options.end_to_end && sampler.uses_perf && !program.executable.uses_progress_points)
    chooser.emplace(subject, recorder, monitor);

  const bool repeats_until_limit = flags.end_to_end && (flags.until_sure || options.time_limit);
  const std::int64_t runs = flags.runs.value_or(repeats_until_limit ? std::numeric_limits<std::int64_t>::max() : 1);
  process::Exit exit;
  try {
    exit = record_runs(subject, recorder, launch.get(), runs, options.end_to_end, flags.prepare);
  } catch (const Error&) {
    recorder.flush();
    throw;
  }
  monitor.close();
  if (recorder.recording().experiments() > 0) profile.print_summary();
  if (exit.code == 0 && exit.signal == 0) profile.require_result();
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
                   "causal run --end-to-end --runs 50 --- ./tool input.txt", "mpirun -n 64 causal run --- ./app",
                   "causal run --fixed-line parse.c:120 --speedups 0,30,70 --- ./app"},
      .takes_program = true,
      .execute = [flags](const cli::Words& words) { return process::pass_on(profile_program(*flags, words)); },
  };
}

}  // namespace causal::commands
