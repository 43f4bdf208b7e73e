// The one estimator. The planner, the stopping rule and the report all ask it, so they cannot disagree.
// It is pure: it reads no file and no clock. docs/report.md explains the statistics.
#pragma once

#include <span>

#include "analysis/chains.h"
#include "analysis/doubt_rules.h"
#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

struct Estimates {
  std::vector<Finding> findings;   // Best first. Doubts are still to widen their intervals.
  std::optional<double> baseline;  // The point's cost with no speedup.
  double stalled_share = 0;        // Of the time, which was left out.
  std::optional<SumCheck> sum;     // Missing without slowdowns. If it fails, the findings do without them.
  std::vector<Lag> lags;
  std::optional<double> noise_of_pairs;  // By what share two slowdowns differ by chance.
  std::optional<Control> control;
};

// What speeding up each target of this kind does to the point that `series` measured. A chain gets one finding.
// `doubts` say how far virtual speedups are to be trusted beside slowdowns.
Estimates estimate(const profile::Profile& profile, const Series& series, profile::TargetKind kind,
                   const Chains& chains, std::span<const DoubtRule> doubts = {});

}  // namespace causal::analysis
