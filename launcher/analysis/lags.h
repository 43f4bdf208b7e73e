// Finds the threads whose effect on a point may come later than a slice can see, and measures it from the spells.
//
// A thread that keeps up while it is slowed does the same work for each visit, and leaves nothing undone. One that
// falls behind may be piling up work that the program must wait for later, as a database must for its compaction.
#pragma once

#include "analysis/report.h"
#include "analysis/slowdown_model.h"

namespace causal::analysis {

// `losses` is the model's fit to those. Threads that surely keep up, or that matter at once, are left out.
std::vector<Lag> find_lags(const profile::Profile& profile, const Series& series, const SlowdownModel& model,
                           const Posterior& losses);

// Adds a late effect to the gain at `speedup` of a target with this activity in each thread.
void add_lag(Bounded& gain, double speedup, const Lag& lag, const std::map<profile::TargetId, double>& activities);

// Without slowdowns nothing rules a late effect out. So a thread that is always at work, beside others, is not said to
// gain nothing. Does nothing for a point that has slowdowns.
void doubt_busy_threads(PointReport& point, const profile::Profile& profile, const Series& series,
                        profile::TargetKind kind);

}  // namespace causal::analysis
