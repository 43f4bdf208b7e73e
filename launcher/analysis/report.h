// What the analysis finds. docs/formats.md gives its spelling in JSON. Gains are fractions; costs are nanoseconds.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace causal::analysis {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Bounded {
  double value = 0;
  std::optional<Interval> interval;  // At 95%. Missing where there is too little to say.
};

struct Step {
  double speedup = 0;
  Bounded gain;
  std::size_t experiments = 0;
};

// Ascending, from a gain of 0 at a speedup of 0.
using Curve = std::vector<Step>;

struct Percentile {
  std::string_view name;
  double share;
};
inline constexpr std::array<Percentile, 3> kPercentiles = {{{"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}}};

template <typename Value>
using ByPercentile = std::array<Value, kPercentiles.size()>;

enum class Verdict { kGain, kContention, kNoGain, kNotEnoughData };

// What speeding up one target does to one point.
struct Finding {
  profile::KnownTarget target;
  Bounded slope;
  Bounded best_gain;  // Of the fitted curve, at `best_speedup`. For contention, the loss at the largest speedup.
  double best_speedup = 0;
  std::optional<double> levels_off_at;
  Verdict verdict = Verdict::kNotEnoughData;
  double sample_share = 0;
  std::size_t experiments = 0;  // Baselines are not counted.
  double phase_factor = 1;
  Curve curve;
  std::optional<ByPercentile<Curve>> percentiles;
};

struct RankedTarget : Finding {
  std::optional<Finding> before;
};

struct EarlierPoint {
  std::optional<double> baseline;
  std::vector<Finding> gone;
};

struct PointReport {
  profile::Point point;
  std::optional<std::string> host;
  double visits = 0;
  std::size_t experiments = 0;  // Baselines included.
  std::optional<double> baseline;
  std::optional<ByPercentile<double>> baseline_percentiles;
  std::vector<RankedTarget> targets;  // Best first.
  std::optional<EarlierPoint> before;
};

struct SampleShare {
  profile::KnownTarget target;
  double share = 0;
};

struct RunSummary {
  profile::Startup startup;
  profile::Nanoseconds duration{};
};

struct Report {
  profile::TargetKind by = profile::TargetKind::kLine;
  std::vector<profile::TargetKind> kinds;  // Those that have experiments.
  std::vector<PointReport> points;         // Most data first.
  std::vector<SampleShare> samples;        // Hottest first.
  std::optional<double> unattributed_share;
  std::vector<RunSummary> runs;
  std::vector<std::string> notes;
};

}  // namespace causal::analysis
