// What a series of runs says, and how two series compare.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace causal::bench {

using Values = std::span<const double>;

struct Summary {
  double mean = 0;
  std::optional<double> deviation;  // None for one run.
  double median = 0;
  double min = 0;
  double max = 0;
  std::size_t outliers = 0;
  bool first_is_high_outlier = false;
};

// `values` is not empty.
Summary summarise(Values values);

// Half the width of the 95% interval on the mean, as a share of the mean. None for one run, or a mean of zero.
std::optional<double> relative_margin(Values values);

enum class Order { kInterleaved, kSeries, kTurns };
enum class Direction { kLower, kHigher, kNotDistinguishable };

struct Interval {
  double low = 0;
  double high = 0;
};

struct Comparison {
  std::optional<double> ratio;       // Of the means. None if the baseline's is zero.
  std::optional<Interval> interval;  // At 95%. None if the baseline cannot be told from zero, or has one run.
  Direction direction = Direction::kNotDistinguishable;
};

// Interleaved runs, or the means of turns, are paired by round, which cancels drift. Runs in series are pooled in
// consecutive batches, since neighbours resemble each other.
Comparison compare(Values values, Values baseline, Order order);

}  // namespace causal::bench
