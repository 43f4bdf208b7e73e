// From one target's comparisons to its curve, its verdict and its claim to a rank.
#pragma once

#include <optional>
#include <vector>

#include "analysis/activity.h"
#include "analysis/comparison.h"
#include "analysis/regression.h"
#include "analysis/report.h"

namespace causal::analysis {

inline constexpr double kNegligibleGain = 0.03;
inline constexpr double kWorstLoss =
    -9;  // Ten times the cost. Beyond that the program had stopped, for whatever reason.

// The scatter about each of the two models.
struct Scatters {
  Scatter direct;
  Scatter by_activity;
};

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

class Evidence {
 public:
  // `comparisons` must not be empty.
  Evidence(std::vector<Comparison> comparisons, bool only_target);
  Evidence(Evidence&&) = default;
  Evidence(const Evidence&) = delete;

  profile::TargetId target() const { return comparisons_.front().observation->slice->target; }
  const Scatters& scatters() const { return scatters_; }

  // `pooled` is over all the point's targets, from which this one borrows. Missing if no experiment saw any work.
  std::optional<Judgement> judge(const Scatters& pooled, const PointBaselines& baselines,
                                 profile::PointKind kind) const;

 private:
  struct Noise {
    Borrowed direct;
    Borrowed by_activity;
  };

  bool from_coz() const { return comparisons_.front().observation->run->from_coz; }
  Model direct(double knee = 1) const { return {knee, false, activity_.variance}; }
  Bounded corrected(const Estimate& estimate, double scale, double speedup) const;
  std::optional<Bounded> fitted_gain(double knee, double speedup, const Noise& noise) const;
  Curve curve(const Noise& noise) const;
  std::optional<ByPercentile<Curve>> percentile_curves(const Baselines& baselines) const;
  void find_best(Finding& finding, const Noise& noise) const;
  Judgement weigh(Finding finding, profile::PointKind kind) const;

  std::vector<Comparison> comparisons_;
  Selection usable_;
  std::vector<Selection> cells_;
  Activity activity_;
  Scatters scatters_;
};

}  // namespace causal::analysis
