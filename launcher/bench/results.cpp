#include "bench/results.h"

#include <algorithm>

namespace causal::bench {

const Metric* Result::find(const std::string& metric) const {
  const auto found = std::find_if(metrics.begin(), metrics.end(), [&](const Metric& m) { return m.name == metric; });
  return found == metrics.end() ? nullptr : &*found;
}

Metric& Result::record(const std::string& metric, Unit unit, std::optional<double> value, const std::string& reason) {
  const Metric* known = find(metric);
  Metric& series = known != nullptr ? metrics[known - metrics.data()] : metrics.emplace_back(Metric{metric, unit});
  if (!series.reason.empty()) return series;
  if (value && series.values.size() + 1 == exit_codes.size()) {
    series.values.push_back(*value);
  } else {
    series.values.clear();
    series.reason = value ? "some runs did not reach it" : reason;
  }
  return series;
}

std::optional<Comparison> Results::comparison(const Result& result, const std::string& metric) const {
  const Metric* own = result.find(metric);
  const Metric* base = commands.front().find(metric);
  if (own == base || own == nullptr || base == nullptr || own->values.empty() || base->values.empty()) return {};
  return compare(own->values, base->values, order);
}

const char* verdict(Direction direction, Unit unit) {
  if (direction == Direction::kNotDistinguishable) return "not distinguishable";
  const bool lower = direction == Direction::kLower;
  if (unit == Unit::kBytes || unit == Unit::kCount) return lower ? "less" : "more";
  return lower == (unit == Unit::kSeconds) ? "faster" : "slower";
}

}  // namespace causal::bench
