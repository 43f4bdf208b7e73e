// Runs the slices that the planner asks for, and writes each as it was measured. It replaces and drops nothing: a
// doubt about a slice is a mark on it.
#pragma once

#include <functional>

#include "run/budget.h"
#include "run/planner.h"
#include "run/slowdown_recorder.h"
#include "run/stopping_rule.h"
#include "run/tempo.h"
#include "run/watchdog.h"

namespace causal::run {

class Recorder {
 public:
  Recorder(Subject& subject, const Options& options, profile::Writer& writer, std::uint64_t seed);

  std::function<void(const News&)> on_news;
  std::function<void()> on_poll;
  std::function<void(const profile::Experiment&)> on_slice;
  // It may poll, and returns false if the subject has ended meanwhile.
  std::function<bool()> before_block;

  // Runs blocks of slices until the subject ends or the recorder stops. What was learned carries over to the next call.
  void record_blocks();
  // One slice that spans a whole run, which `start` begins and `finish` marks. `is_only_run` makes it guess, as Coz
  // does, whether it is a baseline. `finish` returns when the run ended, or nothing if it was not the program's usual
  // work.
  struct WholeRun {
    Instant ended;
    profile::Mark mark = profile::Mark::kNone;
  };
  void record_whole_run(bool is_only_run, const std::function<void()>& start,
                        const std::function<std::optional<WholeRun>()>& finish);

  struct Measured {
    Instant start;
    Ending ending;
    std::vector<Reading> readings;  // The first is that of the point that set the pace.
    bool goes_on = true;
  };
  // The steps of a block. begin_block() returns its number, and rest_after() false once the subject has ended.
  std::uint32_t begin_block() { return ++blocks_; }
  Measured measure(std::size_t pace, std::vector<Dose> doses);
  profile::Mark mark_of(const Ending& ending, const std::vector<Reading>& readings) const;
  bool rest_after(profile::Mark mark);

  // Lets the subject run until then, or less, and takes in its samples. False once it has ended or the recorder
  // stopped.
  bool poll(Instant until);
  bool wait_until(Instant time);
  // Waits without recording, for as long as the options say.
  bool warm_up();

  // Lets the subject rest if the budget is spent, until there is room again. False once it has ended.
  bool keep_budget();
  // Writes the samples, the stacks and the spending so far.
  void flush();

  bool has_outside_load() const { return has_outside_load_; }
  // Virtual speedups are made only where the user asked for them, or where slowdowns cannot measure a point.
  bool only_slows();
  // The share of the time for which the subject's busiest thread has work.
  void set_utilisation(double share) { utilisation_ = share; }
  // That the budget and the load allow, for a pair of slices which this point paces.
  double largest_dose(std::size_t pace);

  // The time since the last poll was none of the subject's.
  void skip_until_now() { polled_ = subject_.now(); }

  // As when the time is up, or the answer is sure.
  void stop() { has_stopped_ = true; }
  bool has_stopped() const { return has_stopped_; }
  // No more slices are run, and the subject is only waited for.
  void let_go();
  bool has_let_go() const { return has_let_go_; }

  Instant began() const { return began_; }
  const std::string& paced_by() const { return paced_by_; }  // The point of the latest block.
  const Tempo& tempo() const { return tempo_; }
  Recording& recording() { return recording_; }

 private:
  struct Slice {
    Dose dose;
    Instant start;
  };

  std::optional<std::size_t> choose_pace();
  void spend(const News& news);
  double most_lost_in(int slices, std::size_t pace);
  Block plan_block(std::size_t pace);
  std::uint64_t visits_in_round(std::size_t pace);
  // Each returns false once the subject has ended.
  bool run_slice(std::size_t pace, const Dose& dose);
  bool wait_for_count(std::size_t pace, std::uint64_t visits);
  bool wait_for_visit(std::size_t pace, Instant from, const std::function<bool()>& is_there);

  Instant begin(std::vector<Dose> doses);
  void count_block(std::size_t pace, Instant start, std::uint64_t visits_before);
  // The first reading is that of the point that set the pace. Returns the slice's mark.
  profile::Mark write(const Slice& slice, const Ending& ending, const std::vector<Reading>& readings);

  Subject& subject_;
  const Options& options_;
  Recording recording_;
  Planner planner_;
  SlowdownRecorder slowdowns_;
  StoppingRule stopping_rule_;
  Tempo tempo_;
  Watchdog watchdog_;
  const Instant began_;
  Instant polled_;
  std::optional<Budget> budget_;
  std::vector<std::uint64_t> visits_spent_;  // By point, as the budget last saw them.
  bool is_resting_ = false;
  bool is_over_budget_ = false;  // In this slice.
  bool has_outside_load_ = false;
  double utilisation_ = 1;
  bool is_warm_ = true;
  bool is_abandoned_ = false;
  bool has_stopped_ = false;
  bool has_let_go_ = false;
  std::uint32_t blocks_ = 0;
  Duration in_blocks_{};  // Real time.
  Block whole_runs_;      // What is left of their block.
  std::string paced_by_;
  double last_stopped_ = 0;                 // The share of the latest slice for which the world stood still.
  std::map<std::size_t, Duration> served_;  // Real time for which each point has been measured.
};

}  // namespace causal::run
