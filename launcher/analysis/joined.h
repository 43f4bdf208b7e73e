// Gives findings from virtual speedups their slopes from real slowdowns, and adds one for each target that has only
// that.
#pragma once

#include <functional>

#include "analysis/estimator.h"
#include "analysis/finding.h"
#include "analysis/slowdown_model.h"

namespace causal::analysis {

// What virtual speedups alone say of the targets of one kind.
using BySpeedupsAlone = std::function<std::vector<Judgement>(profile::TargetKind)>;

// Fills in the sum, the lags and the noise of `estimates`. If the sum fails, the slopes are not used.
std::vector<Judgement> join_methods(const profile::Profile& profile, const Series& series, const SlowdownModel& model,
                                    profile::TargetKind kind, const Chains& chains, std::span<const DoubtRule> doubts,
                                    const BySpeedupsAlone& sped_up, Estimates& estimates);

}  // namespace causal::analysis
