// Percentiles of latency, from pooled histograms.
#pragma once

#include <optional>

#include "analysis/comparison.h"
#include "analysis/regression.h"
#include "analysis/report.h"

namespace causal::analysis {

// Each is missing where there are no histograms.
std::optional<ByPercentile<double>> baseline_percentiles(const Series& series);

// The share by which each percentile falls in these experiments, against the baselines beside them.
// Its interval comes from leaving out one stretch of time after another.
std::optional<ByPercentile<Estimate>> percentile_gains(const Selection& comparisons, const Baselines& baselines);

// Whether requests come at their own pace, however soon they are answered.
bool is_open_load(const Series& series);

}  // namespace causal::analysis
