#include "run/diagnosis/symptoms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace causal::diagnosis {
namespace {

using namespace std::chrono_literals;
using Notes = std::vector<profile::Note>;

// A program gets this long to start before its silence is remarked on.
constexpr auto kPatience = 2s;
constexpr std::uint64_t kEnoughExperiments = 8;
constexpr std::uint64_t kEnoughVisits = 30;
constexpr unsigned kEnoughRuns = 50;
constexpr std::uint64_t kFewLosses = 100;
constexpr auto kEnoughSamples = 20ms;
constexpr double kBusyShare = 0.2;
constexpr double kMostlyIdle = 0.5;
// For each second of work. A wake takes some 30 us, so that is 3% of it.
constexpr double kMostLockWaitsPerSecond = 1000;

double seconds(profile::Nanoseconds time) { return std::chrono::duration<double>(time).count(); }

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::optional<profile::Note> scope_trouble(const Facts& facts) {
  profile::Nanoseconds outside{};
  for (const TimeOutOfScope& place : facts.out_of_scope) outside += place.time;
  if (outside < kEnoughSamples || facts.in_scope * 50 > outside) return std::nullopt;
  for (const TimeOutOfScope& place : facts.out_of_scope) {
    if (!place.lacks_debug_info || place.time * 4 <= outside) continue;
    profile::Note note = no_debug_info(place.binary);
    if (facts.by_function) note.remedy = "Build it with -g (keep -O2) and do not strip it.";
    return note;
  }
  std::vector<std::string> places;
  for (const TimeOutOfScope& place : facts.out_of_scope) {
    if (places.size() == 3 || place.time * 100 < outside) break;
    places.push_back(fmt::format("{:.0f}% in {}", 100 * seconds(place.time) / seconds(outside),
                                 place.binary.empty() ? "code that has no file (a JIT compiler's?)" : place.binary));
  }
  return profile::Note{"scope",
                       fmt::format("{} samples are out of scope: {}", facts.in_scope == 0ns ? "all" : "nearly all",
                                   fmt::join(places, ", ")),
                       facts.has_scope_patterns ? "Widen or drop --binary-scope, --source-scope and --exclude."
                       : facts.by_function
                           ? "Name a library with --binary-scope, or build with symbols and do not strip them."
                           : "Name a library with --binary-scope; without debug information, add --by function."};
}

std::optional<profile::Note> progress_trouble(const Facts& facts) {
  if (facts.only_baselines || facts.is_trying_places || facts.fatal_signal != 0) return std::nullopt;
  if (facts.end_to_end) {
    if (!facts.is_over || facts.experiments >= kEnoughExperiments) return std::nullopt;
    if (facts.runs >= kEnoughRuns) {
      return profile::Note{"progress",
                           fmt::format("too few runs could try a speedup: {} of {}", facts.experiments, facts.runs),
                           "A run tries only code in which earlier runs were sampled. Give the program more work, and "
                           "check that its own code is in scope."};
    }
    return profile::Note{"progress", "too few runs: with --end-to-end, each run of the program is one experiment",
                         fmt::format("Repeat it with --runs {}.", kEnoughRuns)};
  }
  if (facts.visits == 0 && !facts.is_over) {
    return profile::Note{"progress", "no progress point has been reached yet",
                         "That is no fault if a later phase reaches one: experiments begin then. Otherwise put "
                         "COZ_PROGRESS where a unit of work ends, or name that place with --progress."};
  }
  if (facts.visits == 0) {
    return profile::Note{"progress", "no progress point has been reached",
                         "Put COZ_PROGRESS where a unit of work ends, or name that place with --progress (`causal "
                         "points` suggests some). "
                         "For a short command, use --end-to-end --runs 50."};
  }
  if (facts.experiments >= kEnoughExperiments) return std::nullopt;
  if (facts.visits < kEnoughVisits && facts.elapsed > 300ms) {
    return profile::Note{"progress",
                         fmt::format("too few visits: {} in {:.1f} s", facts.visits, seconds(facts.elapsed)),
                         "Each experiment takes at least two. Run for longer, or put the progress point where smaller "
                         "units of work end."};
  }
  if (!facts.is_over) return std::nullopt;
  return profile::Note{"progress",
                       fmt::format("the run was too short: {} in {:.2f} s",
                                   counted(facts.experiments, "experiment", "experiments"), seconds(facts.elapsed)),
                       facts.runs > 1 ? "Give the program more work, or time whole runs with --end-to-end."
                                      : "Give the program more work, or repeat it with --runs 20."};
}

profile::Note death(int signal) {
  return {"signal", fmt::format("the program died of a signal: {} ({})", strsignal(signal), signal),
          "What was measured until then is kept. Run it without causal: if it lives then, the fault is the profiler's, "
          "so please report it."};
}

// What was recorded, and is kept out of the estimates or was cut short.
void add_losses(const Facts& facts, Notes& notes) {
  if (facts.failed_runs > 0) {
    notes.push_back(
        {"failed-runs", fmt::format("some runs failed: {}", facts.failed_runs),
         "They crashed or ended otherwise than the first, and are left out. Make each run do the same work."});
  }
  if (facts.overruns > 0) {
    notes.push_back({"overrun",
                     fmt::format("pauses held the program up far more than was asked: in {}",
                                 counted(facts.overruns, "slice", "slices")),
                     "The profiler let the program go and backed off, and those slices are left out. If they are many, "
                     "try smaller speedups."});
  }
  if (facts.throttled_slices > 0) {
    notes.push_back({"throttled",
                     fmt::format("a CPU quota held the program back: in {} of {} slices", facts.throttled_slices,
                                 std::max(facts.slices, facts.throttled_slices)),
                     "Those are left out. Limit the program by processors in place of a quota, as with `docker run "
                     "--cpuset-cpus`."});
  }
  if (facts.lost_switch_records > kFewLosses) {
    notes.push_back({"lost-switches",
                     fmt::format("records of context switches were lost: {}", facts.lost_switch_records),
                     "The waits among them had to be estimated, so gains may be off by a few points. Check a fix with "
                     "`causal bench`."});
  }
}

// Work that goes on while the program is paused.
void add_unpaused_work(const Facts& facts, Notes& notes) {
  if (facts.is_rank_of_larger_job) {
    notes.push_back(
        {"ranks", "this is one rank of a larger job, whose other ranks do not pause with it",
         "Verdicts are withheld. Ranks are profiled as one job only if they use MPI as a shared library, and not with "
         "--end-to-end, --runs or --prepare."});
  }
  if (facts.uses_gpu) {
    notes.push_back({"gpu", "the program uses a GPU",
                     "It works on during pauses, so gains beside it are overstated, and are withheld. Check a fix with "
                     "`causal bench`."});
  }
  if (facts.uses_asynchronous_io) {
    notes.push_back(
        {"asynchronous-io", "the program uses asynchronous I/O",
         "It goes on during pauses, so gains beside it may be overstated. Check a fix with `causal bench`."});
  }
}

void add_gaps(const Facts& facts, Notes& notes) {
  if (facts.unfollowed_programs > 0) {
    notes.push_back({"unfollowed",
                     fmt::format("some programs could not be followed: {} of those that the run started",
                                 facts.unfollowed_programs),
                     "Their environment was cleared, their user changed, or they are static or set-id. They ran "
                     "unharmed and count as "
                     "outside peers. To profile them, pass LD_PRELOAD and CAUSAL_SESSION on."});
  }
  if (facts.sandboxed_processes > 0) {
    notes.push_back(
        {"sandboxed",
         fmt::format("sampling stopped at a seccomp filter, in {}",
                     counted(facts.sandboxed_processes, "process", "processes")),
         "A filter may kill the process for the profiler's own calls. Turn the program's sandbox off to profile it."});
  }
  if (facts.timer_threads > 0) {
    notes.push_back(
        {"timer-threads",
         fmt::format("some threads fell back to timers: {} ({})", facts.timer_threads, std::strerror(facts.perf_error)),
         "Their samples are coarser. Each perf thread locks 16 KB: raise `ulimit -l`."});
  }
  if (facts.unsampled_threads > 0 || facts.unknown_threads > 0) {
    notes.push_back({"unsampled",
                     fmt::format("some threads went unsampled: {}", facts.unsampled_threads + facts.unknown_threads),
                     facts.unsampled_threads > 0
                         ? "Neither a timer nor a perf event was left for them, so gains may be understated. Raise "
                           "`ulimit -i` and `ulimit -l`, or use fewer threads."
                         : "They never pause, so gains beside them would be wrong. Threads that libc did not "
                           "make cannot be sampled; others need perf events."});
  }
  if (facts.lost_samples > 1000) {
    notes.push_back({"lost", fmt::format("the launcher fell behind: {} samples were lost", facts.lost_samples),
                     "Shares of samples are less exact. Leave it a little processor time."});
  }
  for (const std::string& place : facts.places_not_found) {
    notes.push_back({"place " + place, fmt::format("no sampled binary has {}", place),
                     (facts.close_names.contains(place) ? facts.close_names.at(place) : "") +
                         "Check its spelling, and that it was built with -g and is in scope."});
  }
}

void add_doubts(const Facts& facts, Notes& notes) {
  if (facts.utilisation.value_or(1) < kMostlyIdle) {
    notes.push_back({"idle",
                     fmt::format("the server is mostly idle: its busiest thread has work for {:.0f}% of the time",
                                 100 * *facts.utilisation),
                     "Its load, or something that it waits for, sets its throughput. To learn what limits its "
                     "capacity, profile it under a load that keeps it busy."});
  }
  if (facts.others_share > kBusyShare && !facts.has_outside_load && !facts.needs_no_pauses) {
    notes.push_back(
        {"busy",
         fmt::format("the machine is too busy for the result to be trusted: other work took {:.0f}% of its processors",
                     100 * facts.others_share),
         "Other programs do not pause with yours. Stop them, or start the load generator under the same `causal "
         "run`."});
  }
  if (facts.stolen_share > 0.08) {
    notes.push_back(
        {"stolen",
         fmt::format("the virtual machine's host is busy: it took {:.0f}% of the processors' working time",
                     100 * facts.stolen_share),
         "Threads then stall and wake late at random, so gains may be off by ten points. Try again later, or on "
         "dedicated processors."});
  }
  // That is 3% of the longest sampling period.
  if (const double lateness = 1e6 * seconds(facts.total_lateness); facts.looks > 2 && lateness > 90.0 * facts.looks) {
    notes.push_back(
        {"slow-samples",
         fmt::format("interrupts are slow on this machine: a sample took {:.0f} us", lateness / facts.looks),
         "Sampling then slows the program unevenly, so gains may be understated by a few points. Try again when the "
         "virtual machine's host is less busy, or on another machine."});
  }
  if (!facts.paced_throughputs.empty()) {
    notes.push_back(
        {"paced", fmt::format("progress follows a real-time schedule: {}", fmt::join(facts.paced_throughputs, ", ")),
         "No speedup can raise its rate. Measure latency with COZ_BEGIN and COZ_END, or remove the rate limit."});
  }
  if (!facts.paced_latencies.empty()) {
    notes.push_back({"paced-latency",
                     fmt::format("requests arrive on a real-time schedule: {}", fmt::join(facts.paced_latencies, ", ")),
                     "The schedule does not pause with the program, so gains from shorter queues are understated. Let "
                     "the load generator "
                     "sleep for a length of time between requests."});
  }
  if (!facts.coarse_latencies.empty()) {
    notes.push_back(
        {"coarse",
         fmt::format("latency is timed only to the nearest sample: {}", fmt::join(facts.coarse_latencies, ", ")),
         "Coz's header takes two debug registers for each pair, and none were free. Rebuild with this installation's "
         "coz.h."});
  }
  if (!facts.unended_latencies.empty()) {
    notes.push_back({"unmatched",
                     fmt::format("requests end that never began: {}", fmt::join(facts.unended_latencies, ", ")),
                     "Give COZ_BEGIN and COZ_END the same name, and keep fewer than 8,192 requests in flight."});
  }
  if (!facts.overtaken_latencies.empty()) {
    notes.push_back({"overtaken",
                     fmt::format("requests overtake each other: {}", fmt::join(facts.overtaken_latencies, ", ")),
                     "They cannot be told apart, so percentiles are withheld; the mean is right. Give each an id with "
                     "COZ_BEGIN_ID and COZ_END_ID."});
  }
  if (facts.refused_points > 0)
    notes.push_back(
        {"points", "there are too many progress points", "Only the first 256 are counted. Let places share a name."});
  if (facts.breakpoint_share > 0.1) {
    notes.push_back({"hot",
                     fmt::format("a progress point is too hot for a breakpoint: traps took {:.0f}% of the time",
                                 std::min(100 * facts.breakpoint_share, 100.0)),
                     "Their cost is discounted, but not exactly. Name a place that is reached less often (`causal "
                     "points` finds one), or use this "
                     "installation's coz.h."});
  }
  if (facts.failed_breakpoints > 0) {
    notes.push_back({"breakpoints", "some threads could not set a breakpoint",
                     "Their visits were not counted. Detach any debugger, or put COZ_PROGRESS in the source."});
  }
  if (facts.restless_threads > 2) {
    notes.push_back({"restless", "threads wake each other every few microseconds",
                     "Waking then costs as much as the work, and pauses change that cost, so gains may be off by "
                     "several points. Check a fix with `causal bench`."});
  }
  // A thread that fights all the time is found out about thirty times a second.
  if (facts.lock_fights > 5 + 3 * seconds(facts.elapsed)) {
    notes.push_back(
        {"lock-fight", "threads fight over a lock every few microseconds",
         "A real speedup elsewhere makes them meet more often, which a virtual one does not, so other lines' "
         "gains are overstated, and the lock's own understated. Mend the lock first, or check a fix with `causal "
         "bench`."});
  } else if (static_cast<double>(facts.brief_lock_waits) > 100 + kMostLockWaitsPerSecond * seconds(facts.in_scope)) {
    notes.push_back({"lock-waits", "threads often sleep at a lock",
                     "Waking then takes a good part of each round, and a real speedup changes how often it is needed, "
                     "so gains may be off by a few points. Check a fix with `causal bench`."});
  }
  if (facts.brief_spinners > 2) {
    notes.push_back(
        {"spinning", "threads spin for less than a sample at a time",
         "Such waits are seen only on average, so gains may be off by a few points. If they are your own, put "
         "COZ_PRE_BLOCK and COZ_POST_BLOCK(1) around them."});
  }
  if (facts.queued_share > 0.5 && facts.others_share <= kBusyShare) {
    notes.push_back(
        {"queued", "more threads are ready than there are processors",
         "The kernel may order them otherwise after a real speedup, so gains may be off by a few points where "
         "they wait for each other. Check a fix with `causal bench`."});
  }
  if (facts.crowded_share > 0.15) {
    notes.push_back({"crowded", "ranks wait for a processor",
                     "The kernel's time slices are not slowed with the job, so gains may be far off. Give each rank a "
                     "processor of its own."});
  }
  if (facts.packed_share > 0.12) {
    notes.push_back({"packed", "threads wait for a processor while others are idle",
                     "The kernel keeps them together, and may place them otherwise after a real speedup. Pin them to "
                     "processors of their own, or check a fix with `causal bench`."});
  }
  if (facts.is_unsettled) {
    notes.push_back({"unsettled", "the program's queues do not settle within an experiment",
                     "Gains may be understated. Bound its queues more tightly while profiling."});
  }
}

}  // namespace

profile::Note outside_load() {
  return {"outside", "the load comes from outside the profile",
          "Gains in throughput are from real slowdowns, and hold for as long as the clients keep up. Latency is seen "
          "only between COZ_BEGIN and COZ_END."};
}

profile::Note no_debug_info(const std::string& binary) {
  return {"debug " + binary, fmt::format("no debug information in {}", binary),
          "Build it with -g (keep -O2) and do not strip it, or use --by function, which needs only symbols."};
}

std::vector<profile::Note> diagnose(const Facts& facts) {
  Notes notes;
  if (!facts.is_over && facts.elapsed < kPatience) return notes;
  if (facts.fatal_signal != 0) notes.push_back(death(facts.fatal_signal));
  if (facts.processes == 0) {
    if (!facts.is_explained && facts.fatal_signal == 0) {
      notes.push_back({"joined", "the runtime never joined the program",
                       "It must be a dynamically linked 64-bit program on glibc, able to read libcoz.so. `causal "
                       "doctor PROGRAM` checks it."});
    }
    return notes;
  }
  const std::optional<profile::Note> interpreted = interpreted_code(facts.by_binary);
  const std::optional<profile::Note> scope = scope_trouble(facts);
  if (interpreted || scope) notes.push_back(interpreted ? *interpreted : *scope);
  const std::optional<profile::Note> progress = progress_trouble(facts);
  // Where the program was not seen at all, its silence is no fault of its progress points.
  const bool was_unseen = facts.in_scope == 0ns && (facts.unfollowed_programs > 0 || facts.sandboxed_processes > 0);
  if (progress && !was_unseen && (!scope || (facts.visits == 0 && !facts.end_to_end))) notes.push_back(*progress);
  add_losses(facts, notes);
  if (!facts.needs_no_pauses) add_unpaused_work(facts, notes);
  add_gaps(facts, notes);
  add_doubts(facts, notes);
  return notes;
}

}  // namespace causal::diagnosis
