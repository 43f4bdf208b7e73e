// Says why a target matters: which thread waits longer, and where, when the target is slowed.
#pragma once

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

// For the point's leaders, and for its largest ties. Does nothing unless slowdowns gave the point its slopes.
void find_waiters(PointReport& point, const profile::Profile& profile, const Series& series, profile::TargetKind kind);

}  // namespace causal::analysis
