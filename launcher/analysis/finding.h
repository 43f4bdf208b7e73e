// From one target's comparisons to its curve, its verdict and its claim to a rank.
#pragma once

#include <optional>
#include <vector>

#include "analysis/activity.h"
#include "analysis/comparison.h"
#include "analysis/regression.h"
#include "analysis/report.h"

namespace causal::analysis {

// From the bottom of the ranking to its top.
enum class Tier { kContention, kNothing, kUntested, kPossible, kSupported };

struct Standing {
  Tier tier = Tier::kNothing;
  double score = 0;
};

struct Judgement {
  Finding finding;
  Standing standing;
};

// Gives it the verdict that its best gain calls for.
Judgement weigh(Finding finding);

class Evidence {
 public:
  // `comparisons` must not be empty.
  Evidence(profile::TargetId target, std::vector<Comparison> comparisons, bool only_target);
  Evidence(Evidence&&) = default;
  Evidence(const Evidence&) = delete;

  const Scatter& scatter() const { return scatter_; }
  // From only the blocks with even numbers, or with odd ones. Missing if they hold few experiments.
  std::optional<Evidence> half(std::size_t parity) const;

  // `pooled` is over all the point's targets, from which this one borrows. Missing if no experiment saw any work.
  std::optional<Judgement> judge(const Scatter& pooled, const Baselines& baselines, profile::PointKind kind) const;

 private:
  Model fitted(double knee) const { return {activity_, knee, activity_.weight}; }
  Bounded corrected(const Estimate& estimate, double scale, double speedup) const;
  std::optional<Bounded> fitted_gain(double knee, double speedup, const Borrowed& noise) const;
  Curve curve(const Borrowed& noise) const;
  std::optional<ByPercentile<Curve>> percentile_curves(const Baselines& baselines) const;
  void find_best(Finding& finding, const Borrowed& noise) const;

  profile::TargetId target_;
  std::vector<Comparison> comparisons_;
  bool only_target_;
  Selection all_;
  std::vector<Selection> cells_;
  Activity activity_;
  Scatter scatter_;
};

}  // namespace causal::analysis
