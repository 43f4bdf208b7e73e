// What is said of a point that was profiled within a budget, or under load from outside.
#pragma once

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

// Adds the budget and the processor time where they apply, and withholds what a longest pause has spoiled.
// The doubts must have been applied.
void describe_service(PointReport& point, const profile::Profile& profile, const Series& series,
                      profile::TargetKind kind);

}  // namespace causal::analysis
