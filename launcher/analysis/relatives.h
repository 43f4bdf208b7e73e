// Curves from relative speedups, which need no common clock, and the control that checks them.
//
// Slowing all but a target by the factor k is that target made faster by 1 - 1/k, in a world that is k times slower.
#pragma once

#include "analysis/finding.h"
#include "analysis/series.h"

namespace causal::analysis {

class Relatives {
 public:
  // Of the runs and the point of `series`, which must outlive this.
  Relatives(const profile::Profile& profile, const Series& series);

  // Missing while there are too few.
  std::optional<Control> control() const;
  std::vector<Judgement> judge(profile::TargetKind kind) const;

 private:
  using ByDose = std::map<double, std::vector<double>>;

  void gather(const profile::Run& run, profile::PointId point);
  Curve curve_of(const ByDose& savings) const;

  const profile::Profile& profile_;
  const Series& series_;
  ByDose factors_;                               // By which a control was slower than its baseline.
  std::map<profile::TargetId, ByDose> savings_;  // The share of its control's cost that a relative speedup saved.
};

}  // namespace causal::analysis
