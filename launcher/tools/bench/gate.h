// Whether the commands keep within limits on how much worse than the baseline they may be.
#pragma once

#include <string>
#include <vector>

#include "tools/bench/results.h"

namespace causal::bench {

struct Limit {
  std::string metric;  // Its name, or the first word of several.
  double percent = 0;
};

// The gate is passed only if both lists are empty.
struct GateVerdict {
  std::vector<std::string> failures;   // Past a limit beyond doubt, or beyond judging.
  std::vector<std::string> undecided;  // The interval lies on both sides of a limit.

  bool awaits_more_runs() const { return failures.empty() && !undecided.empty(); }
};

GateVerdict judge(const Results& results, const std::vector<Limit>& limits);

}  // namespace causal::bench
