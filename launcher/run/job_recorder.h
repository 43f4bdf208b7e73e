// Chooses and records the slices of a job. No thread pauses for another, so the ranks need no common clock:
// pairs of real slowdowns give the slopes, and relative speedups the leaders' curves.
#pragma once

#include <functional>

#include "run/job.h"
#include "run/pattern_planner.h"
#include "run/stopping_rule.h"

namespace causal::run {

class JobRecorder {
 public:
  JobRecorder(Job& job, const Options& options, profile::Writer& writer, std::uint64_t seed);

  std::function<void()> on_slice;

  // Until the job ends, or the recorder stops.
  void record();
  // The time is up, or the answer is sure.
  bool has_stopped() const { return has_stopped_; }
  void stop() { goes_on_ = false; }
  Recording& recording() { return recording_; }

 private:
  using Role = profile::Slowdown::Role;

  std::optional<std::string> choose_pace();
  std::vector<TargetId> choose_leaders(const std::string& point);
  void run_pairs(const std::string& pace);
  void run_relatives(const std::string& pace, const std::vector<TargetId>& leaders);
  void run_baseline(const std::string& pace);
  void run_slowdown(const std::string& pace, Pattern pattern, double dose, Role role);
  JobOutcome run(const std::string& pace, std::vector<Dose> doses, double factor, bool slows_wire);

  Job& job_;
  const Options& options_;
  Recording recording_;
  PatternPlanner patterns_;
  StoppingRule stopping_rule_;
  std::mt19937_64 random_;
  const Instant began_;
  std::vector<double> speedups_;
  std::map<std::string, Duration> intervals_;  // Empty while no experiment can be made.
  std::map<std::string, Duration> served_;     // Real time in which each point has set the pace.
  Duration in_pairs_{}, in_relatives_{};
  std::uint32_t blocks_ = 0;
  std::size_t relative_blocks_ = 0;
  bool goes_on_ = true;
  bool has_stopped_ = false;
};

}  // namespace causal::run
