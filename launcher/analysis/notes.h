// What the reader of a report should know: why it is empty, and when not to trust it.
#pragma once

#include <string>
#include <vector>

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

void note_point(const PointReport& point, const Series& series, double stalled_share, std::size_t doubted_runs,
                std::vector<std::string>& notes);

// Puts the diagnosis, the runs' own notes and what the reader skipped before the notes on points.
void note_profile(const profile::Profile& profile, Report& report);

}  // namespace causal::analysis
