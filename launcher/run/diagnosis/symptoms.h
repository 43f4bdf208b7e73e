// Says why a run has no answer, or why its answer should not be trusted. Pure.
// docs/troubleshooting.md is headed by these messages.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/records.h"
#include "run/diagnosis/interpreters.h"

namespace causal::diagnosis {

struct TimeOutOfScope {
  std::string binary;  // Empty for code in no file.
  profile::Nanoseconds time{};
  bool lacks_debug_info = false;  // It would be in scope if it had any.
};

// What is known of a run so far.
struct Facts {
  bool is_over = false;
  bool end_to_end = false;
  bool is_explained = false;  // The user has been told already why the runtime cannot join.
  profile::Nanoseconds elapsed{};
  int fatal_signal = 0;      // The program died of it.
  unsigned runs = 0;         // Of the program, so far.
  unsigned failed_runs = 0;  // Those that crashed, or ended otherwise than the first.
  bool by_function = false;  // Functions are targets, so debug information is not needed.

  unsigned processes = 0;
  int unfollowed_programs = 0;
  unsigned sandboxed_processes = 0;
  unsigned timer_threads = 0;
  int perf_error = 0;
  unsigned unsampled_threads = 0;
  int unknown_threads = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_switch_records = 0;
  bool is_rank_of_larger_job = false;  // One of several MPI ranks, each under its own launcher.
  bool needs_no_pauses = false;        // Only real slowdowns are made, so it does not matter what else runs meanwhile.
  bool has_outside_load = false;
  std::optional<double> utilisation;  // Of the time, in which its busiest thread has had work. Only of a server.
  double crowded_share = 0;           // Of the time, in which one thread of a job's rank waited for a processor.
  bool uses_gpu = false;
  bool uses_asynchronous_io = false;

  profile::Nanoseconds in_scope{};
  std::vector<TimeOutOfScope> out_of_scope;  // Most time first.
  TimeByBinary by_binary;
  bool has_scope_patterns = false;
  std::vector<std::string> places_not_found;
  std::map<std::string, std::string> close_names;  // For some of those: a sentence that offers others.

  std::uint64_t visits = 0;
  std::uint64_t experiments = 0;  // Baselines are not counted.
  bool is_trying_places = false;  // In order to choose a progress point.
  bool only_baselines = false;    // As the user asked.
  unsigned slices = 0;            // Baselines are counted.
  unsigned overruns = 0;          // Slices in which the watchdog forgave all debt and backed off.
  unsigned throttled_slices = 0;  // Those in which a CPU quota held the program back.
  unsigned refused_points = 0;
  std::vector<std::string> paced_latencies, paced_throughputs, coarse_latencies, unended_latencies;
  std::vector<std::string> overtaken_latencies;  // Their requests could not be told apart.
  double breakpoint_share = 0;                   // Of the run's time, taken by traps.
  unsigned failed_breakpoints = 0;
  profile::Nanoseconds total_lateness{};  // Of samples, as it stood at each of so many looks.
  unsigned looks = 0;
  bool is_unsettled = false;
  unsigned restless_threads = 0;       // Times that a thread was found to switch every few microseconds.
  unsigned brief_spinners = 0;         // Times that one was found to spin for less than a sample at a time.
  unsigned lock_fights = 0;            // Times that one was found to meet a held lock every few microseconds.
  std::uint64_t brief_lock_waits = 0;  // Times that one slept at a held lock for little longer than a wake takes.
  double queued_share = 0;             // Of the time, in which threads waited for a processor and none was idle.
  double packed_share = 0;  // Of the time, in which threads waited for a processor although others were idle.
  double stolen_share = 0;  // Of the processors' busy time, taken by a virtual machine's host.
  double others_share = 0;  // Of the processors, taken by other programs while none was idle.
};

// Each has an id that stays the same as its figures change.
std::vector<profile::Note> diagnose(const Facts& facts);

// It is no fault, but the analysis must know.
profile::Note outside_load();
profile::Note no_debug_info(const std::string& binary);

}  // namespace causal::diagnosis
