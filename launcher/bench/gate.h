// --fail-if-slower.
#pragma once

#include <string>
#include <vector>

#include "bench/results.h"

namespace causal::bench {

struct GateVerdict {
  std::vector<std::string> failures;  // Slower beyond doubt, and by more than the limit.
  std::vector<std::string> doubts;    // Passed, although the interval reaches past the limit.
};

GateVerdict judge_slowdown(const Results& results, double percent);

}  // namespace causal::bench
