#include "bench/gate.h"

#include <fmt/core.h>

namespace causal::bench {

GateVerdict judge_slowdown(const Results& results, double percent) {
  const double limit = 1 + percent / 100;
  GateVerdict gate;
  for (const Result& result : results.commands) {
    const auto comparison = results.comparison(result, kWallTime);
    if (!comparison) continue;
    const std::string claim = fmt::format("more than {:g}% slower than '{}'", percent, results.commands.front().name);
    if (comparison->direction == Direction::kHigher && (!comparison->ratio || *comparison->ratio > limit)) {
      gate.failures.push_back(fmt::format("'{}' is {}", result.name, claim));
    } else if (comparison->direction != Direction::kLower &&
               (!comparison->interval || comparison->interval->high > limit)) {
      gate.doubts.push_back(fmt::format("the runs cannot rule out that '{}' is {}", result.name, claim));
    }
  }
  return gate;
}

}  // namespace causal::bench
