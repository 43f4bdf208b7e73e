// The fit behind slopes and the steps of curves: a ratio of sums, with its interval.
#pragma once

#include <optional>

#include "analysis/activity.h"

namespace causal::analysis {

// Gain = coefficient * min(speedup, knee), in a slice in which the target is as active as usual.
struct Model {
  const Activity& activity;
  double knee = 1;
  double by_activity = 0;  // How far the gain is taken to follow the slice's activity, from 0 to 1. The rest is noise.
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
  std::optional<double> error;  // One standard deviation.
};

Scatter scatter_of(const Selection& comparisons, const Model& model);

// `comparisons` are in the order of their series. Missing if they saw no work.
// The interval allows for shared baselines.
std::optional<Estimate> regress(const Selection& comparisons, const Model& model, const Borrowed& borrowed);

}  // namespace causal::analysis
