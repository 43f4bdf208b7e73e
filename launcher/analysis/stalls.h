// Finds the few slices in which the machine held the program up. In a short run, one of them can outweigh all the rest.
#pragma once

#include "analysis/series.h"

namespace causal::analysis {

struct SteadySeries {
  Series series;
  double stalled_share = 0;  // Of the time, which was left out.
};

// Stalls that keep coming stay in: they average out, and may be the program's own.
SteadySeries without_stalls(const Series& series);

}  // namespace causal::analysis
