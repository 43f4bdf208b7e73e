#pragma once

#include "analysis/report.h"

namespace causal::analysis {

// Gives each point and target of `report` its counterpart in `earlier`, also where lines have moved or were edited,
// or the checkout is somewhere else.
void attach_before(Report& report, const Report& earlier);

}  // namespace causal::analysis
