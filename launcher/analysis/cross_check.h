// Joins what the two methods say. Slowdowns give each target's slope, and virtual speedups the shape of its curve.
#pragma once

#include "analysis/report.h"

namespace causal::analysis {

// `finding` is from virtual speedups, and doubts have widened its best gain. It has only its target if there were none.
// Its verdict is left to be given.
void cross_check(Finding& finding, const Bounded& slope, double activity);

// Whether virtual speedups found that the target's gain ends below its slope, because another path takes over.
bool meets_another_path(const Finding& finding);

// That path would also stop the thread's other targets, unless they run at another time. So one that was not checked
// itself is not taken to gain more than `limit`, the gain that was found to end.
void hold_to(Finding& finding, const Bounded& limit);

}  // namespace causal::analysis
