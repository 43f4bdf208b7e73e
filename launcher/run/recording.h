// The profile of the run in progress: it is written to its file, and kept in memory for the estimator.
#pragma once

#include "analysis/estimator.h"
#include "profile/writer.h"
#include "run/stack_tree.h"
#include "run/subject.h"
#include "run/wait_tally.h"

namespace causal::run {

class Recording {
 public:
  Recording(profile::Writer& writer, const Targets& targets, bool is_job = false);

  void add(const News& news, Duration elapsed);
  // Time in which nothing was sampled.
  void add_rest(Duration elapsed);

  // What a target does while a point is not being reached, as before a server's first request, says nothing of that
  // point's cost. So the samples from here on count as a baseline's only for the points that the slice measures.
  void begin_slice();
  std::uint64_t samples_in_slice(TargetId target) const;
  void write(const profile::Experiment& experiment, TargetId target);
  void write(const profile::PointChoice& choice) { writer_.write(choice); }
  void write(const profile::Spending& spending) { writer_.write(spending); }
  // Adds the visits, and unless it is a spell, where the threads were in the slice.
  void write(profile::Slowdown slowdown, const std::vector<profile::Throughput>& points, profile::Mark mark);

  // A block that this point paced took this real time, in which it had these visits.
  void add_block(const std::string& point, Duration time, std::uint64_t visits);

  // Writes the samples and the stacks since the last call.
  void flush();

  // For one point and one kind of target. They are renewed as the run grows.
  const analysis::Estimates& estimates(const std::string& point, profile::TargetKind kind);

  // Which targets of this kind have the same samples. They are renewed like the estimates.
  const analysis::Chains& chains(profile::TargetKind kind);

  // The share of the time for which it has run. Threads add up.
  double activity(TargetId target) const;
  // How many threads, on average, had work in hand.
  double busy_threads() const { return ratio(run().runtime.sampled - idle_, std::max(run().runtime.time, 1ns)); }
  // Its part of all the sampled time.
  double share(TargetId target) const;
  // It has been sampled within a few of its usual gaps, or else its phase is over.
  bool is_running(TargetId target) const;
  std::vector<TargetId> sampled() const;
  const profile::Stacks& stacks() const { return run().stacks; }

  unsigned slices() const { return slices_; }
  unsigned slices_with(profile::Mark mark) const { return marked_.contains(mark) ? marked_.at(mark) : 0; }
  std::uint64_t experiments() const { return experiments_; }  // Those with a dose, a result and no mark.

 private:
  // One target's samples.
  struct Tally {
    profile::SampleTotals all, unwritten;
    std::uint64_t count_in_slice = 0;
    Duration time_in_slice{}, last_seen{};
    bool was_tried = false, was_quoted = false;
  };

  Tally& tally(TargetId target);
  const Tally* find_tally(TargetId target) const;
  bool is_due(unsigned& renewed) const;
  void name_targets();
  void update_profile();
  profile::Run& run() { return profile_.runs.front(); }
  const profile::Run& run() const { return profile_.runs.front(); }
  profile::PointId point_named(const std::string& name, profile::PointKind kind);
  std::size_t place_of(const std::string& point);
  void keep_samples_as_baseline(const std::string& point);

  profile::Writer& writer_;
  const Targets& targets_;
  profile::Profile profile_;
  // These two have how many slices the run had when they were made.
  std::map<std::pair<std::string, profile::TargetKind>, std::pair<unsigned, analysis::Estimates>> estimates_;
  std::map<profile::TargetKind, std::pair<unsigned, analysis::Chains>> chains_;
  StackTree stacks_;
  WaitTally waits_{run().waits};
  std::vector<Tally> tallies_;  // By target.
  Duration last_poll_{};
  Duration idle_{};  // Of the sampled time.

  std::vector<TargetId> in_slice_;
  Duration slice_time_{};
  unsigned slices_ = 0;
  std::map<profile::Mark, unsigned> marked_;
  std::uint64_t experiments_ = 0;

  profile::Runtime unwritten_runtime_;
  UnattributedTime unattributed_;
};

}  // namespace causal::run
