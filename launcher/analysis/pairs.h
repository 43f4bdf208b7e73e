// The pairs of slowdowns that measured a point. The two of a pair ran one after the other, with opposite patterns.
#pragma once

#include <array>

#include "analysis/series.h"

namespace causal::analysis {

struct Pair {
  const profile::Run* run = nullptr;
  std::array<const profile::Slowdown*, 2> slices{};
  std::array<double, 2> rates{};  // Of visits.
  double usual_rate = 0;          // In the pairs around this one.

  // By what share the first slice was slower than the second. The program's own stalls stay in, but no pair counts
  // for much more than its dose could explain.
  double loss() const;
  // The dose, as a share of the time per visit in the pair. Half of everything is slowed there.
  double lever() const { return slices[0]->dose / (1 + slices[0]->dose / 2); }
};

// In the order of the runs that `series` is from. Those that are spells, or else the others.
std::vector<Pair> gather_pairs(const Series& series, bool spells);

}  // namespace causal::analysis
