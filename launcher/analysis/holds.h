// For how long each pair of slowdowns held each part of a program.
//
// These are the holds that its patterns ask for, and not those that came about: a slice that is slow by chance has more
// samples, and so more holds. Only their scale is that of the holds that came about, in all the pairs together.
#pragma once

#include "analysis/parts.h"

namespace causal::analysis {

class Holds {
 public:
  // `parts` must outlive this.
  Holds(const Parts& parts, const std::vector<Pair>& pairs);

  bool came_about() const { return !scales_.empty(); }
  // For each part: for what share of the time it was held more in the first slice than in the second.
  std::vector<double> contrasts(const Pair& pair) const;

 private:
  using Thread = std::optional<profile::TargetId>;

  void find_phase_factors(const std::vector<Pair>& pairs);
  void find_scales(const std::vector<Pair>& pairs);
  // For each part: its activity at the time of the slice if that held it, and otherwise 0.
  std::vector<double> held_in(const profile::Slowdown& slice) const;

  const Parts& parts_;
  std::map<Thread, double> activities_;
  std::vector<double> phase_factors_;  // By factor.
  std::map<Thread, double> scales_;
};

}  // namespace causal::analysis
