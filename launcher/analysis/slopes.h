// The slope of every sampled target, from real slowdowns, and the check that they add up.
#pragma once

#include "analysis/report.h"
#include "analysis/slowdown_model.h"

namespace causal::analysis {

struct Slope {
  Bounded slope;  // Without any late effect.
  double activity = 0;
  std::map<profile::TargetId, double> activities;  // In each thread.
  std::optional<profile::TargetId> thread;         // The one that runs most of it.
};

using Slopes = std::map<profile::TargetId, Slope>;

// `losses` is the model's fit to those.
Slopes find_slopes(const SlowdownModel& model, const Posterior& losses, profile::TargetKind kind);

// If everything takes longer by some share, so does each visit. So the slopes of all the parts must add up to 1.
SumCheck check_sum(const SlowdownModel& model, const Posterior& losses);

}  // namespace causal::analysis
