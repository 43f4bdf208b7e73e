// Finds the part of a run in which a point is reached.
#pragma once

#include <optional>

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

// Missing if the point is reached throughout its runs, or too seldom to tell.
std::optional<Phase> find_phase(const Series& series, const std::string& point);

}  // namespace causal::analysis
