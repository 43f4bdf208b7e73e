#include "tools/bench/gate.h"

#include <fmt/format.h>

namespace causal::bench {

GateVerdict judge(const Results& results, const std::vector<Limit>& limits) {
  GateVerdict gate;
  for (const Result& result : results.commands) {
    const Result& baseline = results.commands.front();
    if (&result == &baseline) continue;
    for (const Limit& limit : limits) {
      const auto comparison = results.comparison(result, limit.metric, 1 + limit.percent / 100);
      const std::string claim =
          fmt::format("'{}' is more than {:g}% slower than '{}'", result.name, limit.percent, baseline.name);
      if (!comparison) {
        gate.failures.push_back(fmt::format("'{}' crashed", (result.crashes > 0 ? result : baseline).name));
      } else if (comparison->direction == Direction::kHigher) {
        gate.failures.push_back(claim);
      } else if (comparison->direction != Direction::kLower) {
        gate.undecided.push_back("the runs cannot rule out that " + claim);
      }
    }
  }
  return gate;
}

}  // namespace causal::bench
