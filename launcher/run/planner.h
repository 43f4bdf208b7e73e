// Chooses each block of slices, from the samples and the estimator's findings. It reads no clock.
//
// A target cannot gain more than its share of the time, so samples give a first guess. Experiments go where they narrow
// the largest possible gains most, and every target that is running keeps some chance.
#pragma once

#include <random>

#include "run/options.h"
#include "run/recording.h"

namespace causal::run {

// Two experiments and a baseline, in random order. Coz's tools want a baseline for each line, so the baseline names
// one of the block's targets, with a speedup of 0.
using Block = std::vector<Dose>;

// The targets of these kinds that an experiment may be spent on. One stands for each chain.
std::vector<TargetId> candidates(const Options& options, const std::set<profile::TargetKind>& kinds,
                                 const Targets& targets, Recording& recording);

class Planner {
 public:
  Planner(const Options& options, const Targets& targets, Recording& recording, std::uint64_t seed);

  // Empty while there is no candidate.
  Block plan(const std::string& point);

  // `stopped` is the share of real time for which the slice stopped the world.
  void ran(const Dose& dose, double stopped);
  // An experiment held the program up for too long, so the next ones stop the world less.
  void overran();
  // The most that a budget lets them stop it for, as a share of the time.
  void limit_stopping(double share) { limit_ = share; }

 private:
  struct Tried {
    int experiments = 0;
    std::vector<int> at_speedup;
    std::optional<double> stopped_per_speedup;
  };
  using Findings = std::map<TargetId, const analysis::Finding*>;

  std::vector<TargetId> side_candidates();
  Dose choose_dose(const std::string& point, const std::vector<TargetId>& targets, bool spreads);
  TargetId choose_target(const std::vector<TargetId>& targets, const Findings& findings, bool spreads);
  double most_of(TargetId target, const Findings& findings) const;
  double worth(TargetId target, const Findings& findings) const;
  double choose_speedup(TargetId target, const Findings& findings);

  const Options& options_;
  const Targets& targets_;
  Recording& recording_;
  std::vector<double> speedups_;
  double most_stopped_;
  double limit_ = 1;
  std::mt19937_64 random_;
  std::map<TargetId, Tried> tried_;
  long choices_ = 0;
};

}  // namespace causal::run
