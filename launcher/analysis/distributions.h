// Quantiles of the distributions behind every interval. Boost.Math is slow to compile, so only one file includes it.
#pragma once

namespace causal::analysis {

// Of a 95% interval, in standard errors.
inline constexpr double kNormalReach = 1.96;

// The value below which the distribution lies with this probability, which must be strictly between 0 and 1.
double normal_quantile(double probability);

// `degrees` of freedom may be fractional, and must be positive.
double t_quantile(double probability, double degrees);

}  // namespace causal::analysis
