// What slowing each part of a program does, told apart by regression over the pairs of slowdowns.
//
// Each part has a weight: the share of the time for which it is held that the point loses. A target's slope is its
// activity times its weight. A weight is the sum of one coefficient for the whole program, and one for each slowed
// thread, call and line that the part is in. So a small line mostly takes the weight of its thread, and a large one has
// its own.
#pragma once

#include "analysis/linear_model.h"
#include "analysis/parts.h"

namespace causal::analysis {

class SlowdownModel {
 public:
  // Missing if the runs of `series` have too few slowdowns or samples.
  static std::optional<SlowdownModel> of(const profile::Profile& profile, const Series& series);

  const std::vector<Pair>& pairs() const { return pairs_; }
  const Parts& parts() const { return parts_; }

  Posterior fit_losses() const;
  // For another measure, which only the pairs with these indices have. Its responses are that measure in each pair's
  // first slice, less that in its second.
  LinearModel of_pairs(const std::vector<std::size_t>& indices) const;
  // By how much the fitted measure grows when the time in `spread` grows, for each whole of that time.
  Estimate slope(const Posterior& posterior, const Spread& spread) const;

  // For each pair: by what share of its own time the thread was slowed more in the first slice.
  std::vector<double> contrasts_of(profile::TargetId thread) const;

 private:
  SlowdownModel(const profile::Profile& profile, const Runs& runs, std::vector<Pair> pairs, const std::string& point);
  void build(const profile::Profile& profile);

  std::vector<Pair> pairs_;
  Parts parts_;
  std::vector<double> rows_;     // As the linear model takes them. The last column is the whole program's.
  std::vector<double> spreads_;  // Of the coefficients, before anything is observed.
};

}  // namespace causal::analysis
