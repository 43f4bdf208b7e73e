#include "tools/bench/gate.h"

#include <fmt/format.h>

#include <algorithm>

namespace causal::bench {
namespace {

void judge_metric(const Results& results, const Result& result, const Metric& metric, double percent,
                  GateVerdict& gate) {
  const Result& baseline = results.commands.front();
  const Metric* base = baseline.find(metric.name);
  if (metric.values.empty() || base == nullptr || base->values.empty()) {
    const Metric* lacking = metric.values.empty() ? &metric : base;
    return gate.failures.push_back(fmt::format("'{}' has no {}{}", (lacking == &metric ? result : baseline).name,
                                               metric.name, lacking != nullptr ? ": " + lacking->reason : ""));
  }
  const bool more_is_better = metric.unit == Unit::kPerSecond;
  const double factor = std::max(1 + (more_is_better ? -percent : percent) / 100, 0.0);
  const Direction direction = results.comparison(result, metric.name, factor).value_or(Comparison{}).direction;
  const std::string claim =
      metric.name == kWallTime
          ? fmt::format("'{}' is more than {:g}% slower than '{}'", result.name, percent, baseline.name)
          : fmt::format("the {} of '{}' is more than {:g}% worse than that of '{}'", metric.name, result.name, percent,
                        baseline.name);
  // A count that never varies may lie exactly on its limit.
  const auto is_limit = [&](double value) { return value == factor * base->values.front(); };
  if (direction == (more_is_better ? Direction::kLower : Direction::kHigher)) {
    gate.failures.push_back(claim);
  } else if (direction == Direction::kNotDistinguishable && !std::ranges::all_of(metric.values, is_limit)) {
    gate.undecided.push_back("the runs cannot rule out that " + claim);
  }
}

void judge_limit(const Results& results, const Result& result, const Limit& limit, GateVerdict& gate) {
  const auto is_named = [&](const Metric& metric) { return names(limit.metric, metric); };
  if (std::ranges::none_of(result.metrics, is_named))
    gate.failures.push_back(fmt::format("'{}' has no figure called {}", result.name, limit.metric));
  for (const Metric& metric : result.metrics) {
    if (is_named(metric)) judge_metric(results, result, metric, limit.percent, gate);
  }
  for (const Metric& metric : results.commands.front().metrics) {
    if (is_named(metric) && result.find(metric.name) == nullptr && std::ranges::any_of(result.metrics, is_named))
      gate.failures.push_back(fmt::format("'{}' has no {}", result.name, metric.name));
  }
}

}  // namespace

GateVerdict judge(const Results& results, const std::vector<Limit>& limits) {
  GateVerdict gate;
  for (const Result& result : results.commands) {
    const Result& baseline = results.commands.front();
    if (&result == &baseline || limits.empty()) continue;
    if (result.crashes > 0 || baseline.crashes > 0) {
      gate.failures.push_back(fmt::format("'{}' crashed", (result.crashes > 0 ? result : baseline).name));
      continue;
    }
    for (const Limit& limit : limits) judge_limit(results, result, limit, gate);
  }
  return gate;
}

}  // namespace causal::bench
