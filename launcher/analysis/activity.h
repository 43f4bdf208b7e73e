// How much a target runs: in its experiments, and over the whole run.
//
// Gains are measured while it is being tried, but wanted for the whole run. The two differ by the luck of short slices,
// and because a line is tried only in its own phase. So the gain is scaled to the best guess of its true activity.
#pragma once

#include "analysis/comparison.h"

namespace causal::analysis {

struct Activity {
  double observed = 0;  // In the target's experiments.
  double variance = 0;  // From one experiment to the next.
  double weight = 0;    // Of the whole run's activity in the best guess, from 0 to 1. The rest is `observed`.

  double factor = 1;           // The best guess over `observed`. Measured gains are multiplied by it.
  double factor_variance = 0;  // Relative.
  double untested = 0;         // Activity that the experiments missed, beyond what `factor` makes up for.

  double most = 1;  // The upper end of what the samples allow, up to 1.
};

// `comparisons` are one target's, in the order of their series, and not empty.
// `only_target` says that the runs sped up no other.
Activity measure_activity(const Selection& comparisons, bool only_target);

}  // namespace causal::analysis
