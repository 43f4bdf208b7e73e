#include "commands/job.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <thread>

#include "base/error.h"
#include "base/proc/processes.h"
#include "base/process/placement.h"
#include "base/terminal/terminal.h"
#include "commands/profiling.h"
#include "run/local/launch.h"
#include "run/ranks/leader.h"
#include "run/ranks/rank_agent.h"
#include "symbols/shared_libraries.h"

namespace causal::commands {
namespace {

void check_job(const RunFlags& flags, int rank, int ranks) {
  const auto refuse = [](const std::string& cause, const char* remedy) {
    throw Error(cause, remedy, exit_status::kUsage);
  };
  if (ranks > run::MpiJob::kMostRanks || rank < 0 || rank >= ranks)
    refuse(fmt::format("rank {} of {} is out of range", rank, ranks), "Profile a job of up to 4,096 ranks.");
  if (flags.rank.value_or(0) >= ranks)
    refuse(fmt::format("the job has no rank {}", *flags.rank), "Ranks are numbered from 0.");
  if (flags.max_slowdown || !flags.max_pause.empty())
    refuse("a job cannot be profiled within a budget", "Leave out --max-slowdown and --max-pause.");
  if (flags.needs_result)
    refuse("--fail-if-no-result cannot set a rank's exit status", "Give it to `causal report` after the job.");
}

// The leader has a connection to each rank.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void serve_rank(RunFlags flags, const run::Program& program, process::Detached& detached, int rank, int ranks) {
  if (flags.rank && flags.label.empty()) flags.label = fmt::format("rank {}", *flags.rank);
  run::Options options = flags.options();
  options.is_job = true;
  run::Options own = options;  // The leader alone keeps the time.
  own.time_limit.reset();
  const Sampler sampler = choose_sampler(flags);
  run::LocalProgram subject(program, own, sampler.uses_perf);
  protocol::Ledger& ledger = subject.segments().ledger();
  subject.segments().orders().holder = 0;
  ledger.job_card.state.store(protocol::JobCard::kWanted);
  ledger.health.programs_started.add(1);
  run::ProcessWatch watch([&] { return ledger.is_ending.get() == 0 && proc::is_alive(detached.program()); });
  subject.follow(watch);
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  run::Recorder poller(subject, own, nowhere, 0);
  run::Monitor monitor(subject, own, poller, nowhere);
  run::RankAgent agent(subject, watch, poller, monitor, rank, ranks);
  if (sampler.warning) monitor.warn(*sampler.warning);
  const run::InjectedLaunch launch(program, own, subject, monitor, {installed_file("lib/libcausal-mpi.so")});
  // The first rank may only hand out work.
  std::optional<run::PointChooser> chooser;
  if (rank == ranks - 1 && own.progress.empty() && sampler.uses_perf && !program.executable.uses_progress_points)
    chooser.emplace(subject, poller, monitor);

  std::optional<OpenProfile> profile;
  std::optional<run::Leader> leader;
  if (rank == 0) {
    allow_many_descriptors();
    run::Reception reception(process::job_is_on_this_host());
    reception.card().text().copy(ledger.job_card.text, sizeof ledger.job_card.text - 1);
    ledger.job_card.state.store(protocol::JobCard::kOffered);
    subject.segments().orders().awaited_process = detached.program();
    profile.emplace(flags, program.arguments, symbols::current_folder(), sampler, ranks);
    leader.emplace(std::move(reception), ranks, options, profile->writer(), ledger.job_card, detached);
  }
  subject.begin({});
  detached.start(launch.get().settings);
  const auto conclude = [&] {
    if (leader->has_experiments()) detached.speak([&] { profile->print_summary(); });
  };
  std::thread leading = leader ? std::thread([&] { leader->lead(conclude); }) : std::thread();
  const run::RankAgent::End end = agent.serve();
  subject.set_resting(true);
  if (leading.joinable()) leading.join();
  subject.let_go();
  if (end == run::RankAgent::End::kEndProgram) kill(detached.program(), SIGTERM);
  if (end != run::RankAgent::End::kNoCard) return;
  detached.speak([&] {
    terminal::print_warning(fmt::format("rank {} did not learn where the first rank's launcher is", rank),
                            "It runs on unprofiled. Put `causal run` before the program on every rank.");
  });
}

}  // namespace

// A script, or a program that loads more code, may come to MPI later.
bool is_rank_of_mpi_job(const RunFlags& flags, const run::Program& program) {
  if (process::job_size().value_or(1) < 2 || !process::job_rank() || flags.end_to_end || flags.runs.value_or(1) != 1 ||
      !flags.prepare.empty() || injection::obstacle(program.path, program.executable))
    return false;
  return program.executable.kind != symbols::Executable::Kind::kDynamic || program.executable.loads_more_code ||
         std::ranges::any_of(symbols::linked_libraries(program.path),
                             [](const std::string& path) { return path.find("/libmpi") != std::string::npos; });
}

int profile_rank(const RunFlags& flags, const run::Program& program) {
  const int rank = process::job_rank().value_or(0);
  const int ranks = process::job_size().value_or(1);
  check_job(flags, rank, ranks);
  process::Detached detached({program.path, program.arguments});
  try {
    serve_rank(flags, program, detached, rank, ranks);
  } catch (const Error& error) {
    terminal::print_error(error.what(), error.remedy());
    detached.refuse(error.status());
    return error.status();
  }
  return 0;
}

}  // namespace causal::commands
