// Says when a run with --until-sure knows enough.
#pragma once

#include "run/planner.h"

namespace causal::run {

class StoppingRule {
 public:
  StoppingRule(const Options& options, const Targets& targets, Recording& recording)
      : options_(options), targets_(targets), recording_(recording) {}

  // For each of the points, the leader is known to the precision, and so is every target that might beat it.
  // One look in many finds the intervals narrow by luck, so that must go on holding while the run grows by a quarter.
  bool is_met(const std::vector<std::string>& points);

 private:
  bool is_sure(const std::string& point, profile::TargetKind kind, double precision);

  const Options& options_;
  const Targets& targets_;
  Recording& recording_;
  std::optional<unsigned> sure_since_;  // In slices.
};

}  // namespace causal::run
