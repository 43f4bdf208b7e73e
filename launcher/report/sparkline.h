#pragma once

#include <cstddef>
#include <string>

#include "analysis/report.h"

namespace causal::report {

// The curve in `cells` block characters, from no speedup to 100%, blank beyond the largest that was measured.
// A full block is a gain of `scale`. With a negative scale it is no loss, and the lowest block is a loss that large.
std::string sparkline(const analysis::Curve& curve, std::size_t cells, double scale);

}  // namespace causal::report
