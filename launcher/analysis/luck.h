// Among targets that cannot be told apart, the first is the luckiest. This takes that luck back out of its gain.
#pragma once

#include <span>

#include "analysis/report.h"

namespace causal::analysis {

// `ranked` is best first. Gains are only lowered, intervals only widened, and the order and the curves are kept.
void discount_luck(std::span<RankedTarget> ranked);

}  // namespace causal::analysis
