// What the leader knows of one rank: it turns the rank's numbers into the job's own targets and frames, and back.
#pragma once

#include <map>
#include <set>

#include "run/ranks/messages.h"
#include "run/subject.h"

namespace causal::run {

// Shared by all the ranks.
struct JobNames {
  Targets targets;
  std::set<profile::Frame> frames;
  std::set<std::string> texts;
};

class RankView {
 public:
  // Threads and processes are told apart by rank, or in a large job by group of ranks. With `has_targets` false, the
  // rank's code counts as out of scope.
  RankView(JobNames& names, std::size_t rank, std::size_t ranks, bool has_targets);

  // Takes in what the report describes. False if it refers to anything that is not known, or describes too much.
  bool learn(const RankReport& report);

  // Each of these is for a report that was learned. Times are scaled by `factor`.
  void add_samples(const std::vector<RankReport::Count>& counts, double factor, std::vector<Sample>& samples) const;
  void add_waits(const RankReport& report, double factor, std::vector<Wait>& waits);

  // Those that the rank has.
  std::vector<std::pair<std::uint32_t, double>> doses_of(const std::vector<Dose>& doses) const;

 private:
  void learn(profile::Target target);
  bool learn(const RankReport::Stack& stack);

  JobNames& names_;
  std::string label_, label_of_waits_;
  std::size_t most_stacks_;
  bool has_targets_;
  std::vector<std::optional<TargetId>> targets_;
  std::map<TargetId, std::uint32_t> numbers_;
  std::vector<const profile::Frame*> frames_;
  std::vector<Sample> stacks_;
};

}  // namespace causal::run
