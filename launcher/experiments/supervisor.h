// Stays with the program while it runs: takes in what happens, explains trouble, shows progress, and says when to stop.
#pragma once

#include "diagnosis/load_watch.h"
#include "diagnosis/perf_probe.h"
#include "diagnosis/symptoms.h"
#include "experiments/laboratory.h"
#include "experiments/stray_threads.h"
#include "process/child.h"

namespace causal::experiments {

class Supervisor {
 public:
  Supervisor(Laboratory& laboratory, profile::Writer& writer, std::optional<Duration> time_limit, bool verbose);

  // `is_done` is asked a few times a second.
  void end_when(std::function<bool()> is_done) { is_done_ = std::move(is_done); }

  void start(const process::Launch& launch);

  // Sleeps until `time`, or less, and takes in what has happened. False once this run of the program is over.
  bool wait_until(Instant time);
  // Whether the program has been stopped, or the launcher held up, since the last call.
  bool take_disturbed();

  // How the program ended. If a limit ended the run first, asks the program to end, and waits until it has.
  process::Exit finish();
  // In place of `finish`: stops profiling, and waits for the program to end by itself.
  process::Exit let_finish();
  // As if a limit had been reached.
  void end_run() { is_limited_ = true; }
  // How the latest run ended, if it has.
  const std::optional<process::Exit>& exit() const { return exit_; }
  // No further run should start.
  bool is_over() const { return is_limited_ || is_interrupted_; }

  // For each slice or whole run, also one that had nothing to record.
  void count_slice(profile::Mark mark);
  void record(const profile::Experiment& experiment);
  // Shows it once and stores it. An `obstacle` explains why the runtime will not join.
  void warn(const profile::Note& note, bool obstacle = false);
  // The last samples and notes.
  void close();

  Instant began() const { return began_; }
  Instant ended() const { return ended_; }  // The latest run of the program.
  std::uint64_t experiments() const { return facts_.experiments; }
  void set_pace(std::size_t point, bool is_unsettled) { pace_ = point, facts_.is_unsettled = is_unsettled; }
  std::size_t pace() const { return pace_; }

 private:
  void do_chores(Instant time);
  bool has_worthy_descendants(Instant time);
  void wait_for_end(bool of_all, const char* state);
  void look_around();
  void gather_facts(Instant time);
  void explain();
  void check_writer();
  void show_status() const;

  Laboratory& lab_;
  profile::Writer& writer_;
  std::optional<Duration> time_limit_;
  std::function<bool()> is_done_;
  bool verbose_;
  std::optional<process::Child> child_;
  std::optional<process::Exit> exit_;
  std::optional<diagnosis::PerfWarmer> warmer_;
  diagnosis::LoadWatch load_;
  StrayThreads strays_{lab_.session};
  diagnosis::Facts facts_;
  std::map<std::string, profile::Note> diagnosed_;
  std::set<std::string> shown_;
  Instant began_, ended_, next_status_, next_look_, next_flush_, next_roll_call_;
  int last_unfollowed_ = 0;
  std::size_t pace_ = 0;
  bool was_held_up_ = false;
  bool is_limited_ = false;
  bool is_interrupted_ = false;
};

}  // namespace causal::experiments
