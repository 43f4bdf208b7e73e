#include "tools/bench/results.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/doubt_rules.h"

namespace causal::bench {
namespace {

// Each run, or the mean of each turn: the runs of one turn share a set-up and a moment, so they count as one.
std::vector<double> observations(const Result& result, Values values, Order order, double factor) {
  std::vector<double> seen;
  if (order != Order::kTurns) seen.assign(values.begin(), values.end());
  std::size_t begin = 0;
  for (const std::size_t end : order == Order::kTurns ? result.turn_ends : std::vector<std::size_t>()) {
    seen.push_back(summarise(values.subspan(begin, end - begin)).mean);
    begin = end;
  }
  for (double& value : seen) value *= factor;
  return seen;
}

// No number of runs shows how the machine's speed has changed since a result was stored.
Comparison allowing_for_drift(Comparison comparison) {
  comparison.direction = Direction::kNotDistinguishable;
  if (!comparison.ratio || !comparison.interval) return comparison;
  const double ratio = *comparison.ratio, drift = analysis::kDriftBetweenRuns * ratio;
  Interval& interval = *comparison.interval;
  interval = {std::max(ratio - std::hypot(ratio - interval.low, drift), 0.0),
              ratio + std::hypot(interval.high - ratio, drift)};
  if (interval.low > 1) comparison.direction = Direction::kHigher;
  if (interval.high < 1) comparison.direction = Direction::kLower;
  return comparison;
}

}  // namespace

bool names(const std::string& name, const Metric& metric) {
  return metric.name == name || metric.name.starts_with(name + ' ');
}

bool Result::admit(bool crashed) {
  if (crashed) {
    ++crashes;
    only_crashed = only_crashed || exit_codes.empty();
    return only_crashed;
  }
  if (std::exchange(only_crashed, false)) {
    metrics.clear();
    exit_codes.clear();
  }
  return true;
}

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

std::optional<Comparison> Results::comparison(const Result& result, const std::string& metric, double factor) const {
  const Result& baseline = commands.front();
  if (&result == &baseline || result.crashes > 0 || baseline.crashes > 0) return {};
  const Metric* own = result.find(metric);
  const Metric* base = baseline.find(metric);
  if (own == nullptr || base == nullptr || own->values.empty() || base->values.empty()) return {};
  const Order as_run = baseline.is_stored ? Order::kSeries : order;
  const Comparison found = compare(observations(result, own->values, as_run, 1),
                                   observations(baseline, base->values, as_run, factor), as_run);
  const bool is_speed = own->unit == Unit::kSeconds || own->unit == Unit::kPerSecond;
  return baseline.is_stored && is_speed ? allowing_for_drift(found) : found;
}

const char* verdict(Direction direction, Unit unit) {
  if (direction == Direction::kNotDistinguishable) return "not distinguishable";
  const bool lower = direction == Direction::kLower;
  if (unit == Unit::kBytes || unit == Unit::kCount) return lower ? "less" : "more";
  return lower == (unit == Unit::kSeconds) ? "faster" : "slower";
}

}  // namespace causal::bench
