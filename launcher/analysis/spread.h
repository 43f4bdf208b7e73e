// The middle and the width of a set of numbers, unmoved by a few wild ones.
#pragma once

#include <algorithm>
#include <vector>

namespace causal::analysis {

struct Spread {
  double median = 0;
  // Beyond the median by more than this, a value is an outlier. It is about four standard deviations of a normal
  // distribution, and is taken from the 15th and 85th percentiles, so that whatever is that common is never one.
  double limit = 0;
};

// `values` must not be empty.
inline Spread spread_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto at = [&](double share) {
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
  };
  return {at(0.5), 4 * std::max(at(0.85) - at(0.5), at(0.5) - at(0.15))};
}

}  // namespace causal::analysis
