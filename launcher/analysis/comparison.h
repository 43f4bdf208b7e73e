// One target's experiments, each held against its baselines, with those that the machine stalled set aside.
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
  bool set_aside = false;

  double speedup() const { return observation->speedup(); }
  double saved() const { return expected - observation->seen->time; }
};

using Selection = std::vector<const Comparison*>;

struct BaselineSets {
  BaselineSets(const Series& series, Baselines::Grouping grouping)
      : steady(series, Baselines::Stalls::kDropped, grouping), whole(series, Baselines::Stalls::kKept, grouping) {}

  Baselines steady;
  Baselines whole;
};

struct PointBaselines {
  explicit PointBaselines(const Series& series);

  BaselineSets near;
  // Coz selects a line only while it runs, so a line's own baselines may be more like its speedups than near ones are.
  std::optional<BaselineSets> own;
};

// `observations` are all that select the target, baselines too. The result keeps their order.
// Nothing is set aside, here or among the baselines, if the target itself is what makes some slices slow.
std::vector<Comparison> compare(const std::vector<const Observation*>& observations, const PointBaselines& baselines);

// The comparisons of each speedup, ascending, each in the order given.
std::vector<Selection> by_speedup(Selection comparisons);

Selection all_of(const std::vector<Comparison>& comparisons);

// Those not set aside, or all if that leaves none.
Selection usable(const Selection& comparisons);

// The time that one sample of the target stands for.
double sampling_period(const Selection& comparisons);

}  // namespace causal::analysis
