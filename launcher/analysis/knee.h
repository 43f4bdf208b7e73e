#pragma once

#include <optional>

#include "analysis/report.h"

namespace causal::analysis {

// The speedup at which a rising curve turns flat, if that fits it clearly better than a straight line does.
std::optional<double> find_knee(const Curve& curve);

}  // namespace causal::analysis
