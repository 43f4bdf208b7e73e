// One target's experiments, each held against its baselines.
#pragma once

#include <optional>
#include <vector>

#include "analysis/baselines.h"
#include "analysis/series.h"

namespace causal::analysis {

struct Comparison {
  const Observation* observation = nullptr;
  Reference reference;
  double expected = 0;   // What the slice's work would have cost with no speedup.
  double unhurried = 0;  // How long the slice would have lasted.
  double activity = 0;   // How long the target ran, as a share of that. Threads add up, so it can pass 1.

  double speedup() const { return observation->speedup(); }
  double saved() const { return expected - observation->time; }
};

using Selection = std::vector<const Comparison*>;

// `observations` are the target's experiments. The result keeps their order.
std::vector<Comparison> compare(const std::vector<const Observation*>& observations, const Baselines& baselines);

// The comparisons of each speedup, ascending, each in the order given.
std::vector<Selection> by_speedup(Selection comparisons);

Selection all_of(const std::vector<Comparison>& comparisons);

// The time that one sample of the target stands for.
double sampling_period(const Selection& comparisons);

}  // namespace causal::analysis
