// Learns from recent samples which share of each kind of stretch a target takes: see delay/rates.h.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "run/targets.h"

namespace causal::run {

class RateLearner {
 public:
  RateLearner(delay::RateTable& table, const Targets& targets);

  void add(const protocol::Sample& sample, TargetSet targets);

  // Writes the table for the slice that is about to begin. `doses` are largest first.
  void publish(delay::SliceId slice, std::span<const Dose> doses);

 private:
  struct Observation {
    float weight = 0;
    TargetSet targets{};
    Duration age{};
  };

  struct History {
    delay::Site site{};
    bool in_call = false;
    std::uint64_t last_use = 0;
    std::size_t count = 0;
    std::vector<Observation> recent;
    Duration lateness{};  // Of samples, beyond what the runtime has taken off their ages.

    int band_of(const Observation& seen) const { return delay::band_of(std::max(seen.age - lateness, 0ns)); }
  };

  // The bands of age, from `first` to `last`, that share one estimate.
  struct Group {
    int first = 0;
    int last = 0;
  };

  static Duration lateness_of(const History& history);
  static std::vector<Group> groups_of(const History& history);
  std::size_t place_of(delay::Site site);
  bool write_shares(std::size_t place, std::span<const Dose> doses);

  delay::RateTable& table_;
  const Targets& targets_;
  std::unordered_map<std::size_t, History> histories_;  // By place in the table.
  std::unordered_set<std::size_t> changed_;
  std::unordered_map<TargetId, std::unordered_set<std::size_t>> places_;  // Where each target has been seen.
  std::uint64_t uses_ = 0;
};

}  // namespace causal::run
