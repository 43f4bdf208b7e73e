// How much a target runs: in its experiments, and over the whole run. Their ratio is the phase correction.
#pragma once

#include <optional>

#include "analysis/comparison.h"

namespace causal::analysis {

struct Activity {
  double observed = 0;  // In the target's experiments.
  double variance = 0;  // From one experiment to the next.

  struct Overall {
    double value = 0;
    double relative_variance = 0;
  };
  // Missing if the samples were lost, or the experiments covered the run evenly and so need no correction.
  std::optional<Overall> overall;

  double factor = 1;           // What measured gains are multiplied by.
  double factor_variance = 0;  // Relative.
  double untested = 0;         // Activity that the experiments missed, beyond what `factor` makes up for.
};

inline constexpr double kLargestPhaseFactor = 2;
// The two activities are measured differently, and may differ by this share with no phase behind it.
inline constexpr double kActivityTolerance = 0.1;

// `comparisons` are one target's, in the order of their series, and not empty.
// `only_target` says that the runs sped up no other.
Activity measure_activity(const Selection& comparisons, bool only_target);

}  // namespace causal::analysis
