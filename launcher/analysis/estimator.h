// The one estimator. The planner, the stopping rule and the report all ask it, so they cannot disagree.
// It is pure: it reads no file and no clock. docs/report.md explains the statistics.
#pragma once

#include "analysis/chains.h"
#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

struct Estimates {
  std::vector<Finding> findings;   // Best first. Their intervals cover noise, and no doubt has widened them.
  std::optional<double> baseline;  // The point's cost with no speedup.
  double stalled_share = 0;        // Of the time, which was left out.
};

// What speeding up each target of this kind does to the point that `series` measured. A chain gets one finding.
Estimates estimate(const profile::Profile& profile, const Series& series, profile::TargetKind kind,
                   const Chains& chains);

}  // namespace causal::analysis
