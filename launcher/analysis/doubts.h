// Finds the doubts that bear on a point, and lets them change its verdicts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/doubt_rules.h"
#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

class Doubts {
 public:
  // `runs` are all that the report is about.
  Doubts(const Runs& runs, const profile::Point& point);

  // Takes doubted runs out of `series` where the others can answer alone for targets of this kind. Returns how many.
  std::size_t keep_clean_runs(Series& series, const profile::Profile& profile, profile::TargetKind kind) const;

  // Those that the runs of `series` raised, the gravest first.
  std::vector<DoubtRule> rules_for(const Series& series) const;

  // `series` is what `point` was estimated from. The order of its targets, their curves and their gains stay.
  void apply(PointReport& point, const Series& series, double stalled_share) const;

 private:
  std::map<const profile::Run*, std::vector<const DoubtRule*>> by_run_;
};

}  // namespace causal::analysis
