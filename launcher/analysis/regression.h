// The one estimator behind slopes and the steps of curves: a ratio of sums, with its interval.
#pragma once

#include <optional>

#include "analysis/comparison.h"

namespace causal::analysis {

// Gain = coefficient * min(speedup, knee), times the slice's activity if `by_activity`.
struct Model {
  double knee = 1;
  bool by_activity = false;
  double activity_variance = 0;  // Between slices. It is noise to a model that ignores activity.
};

// How far experiments stray from a model, against what the baselines' noise would lead one to expect.
struct Scatter {
  double squares = 0;
  double degrees = 0;

  Scatter& operator+=(const Scatter& other);
  // The ratio of variances, shrunk towards `prior` as if that were known from `weight` experiments.
  double ratio(double prior, double weight) const;
};

// What is known of the noise before looking at the experiments in hand.
struct Borrowed {
  double ratio = 1;
  double weight = 0;  // In degrees of freedom.
  double baseline_degrees = 0;
};

struct Estimate {
  double value = 0;
  std::optional<double> reach;  // Half the 95% interval.
};

Scatter scatter_of(const Selection& comparisons, const Model& model);

// `comparisons` are in the order of their series. Missing if they saw no work, or no activity where that is needed.
// The interval allows for shared baselines, and is the wider of those for independent and for lingering errors.
std::optional<Estimate> regress(const Selection& comparisons, const Model& model, const Borrowed& borrowed);

}  // namespace causal::analysis
