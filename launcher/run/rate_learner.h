// Learns from recent samples which share of each kind of stretch a target takes: see delay/rates.h.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "run/targets.h"

namespace causal::run {

class RateLearner {
 public:
  explicit RateLearner(delay::RateTable& table) : table_(table) {}

  // `targets` are sorted.
  void add(const protocol::Sample& sample, std::span<const TargetId> targets);

  // Writes the table for the slice that is about to begin.
  void publish(delay::SliceId slice, std::span<const Dose> doses);

 private:
  struct Observation {
    float weight = 0;
    Duration age{};
    std::vector<TargetId> targets;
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
  std::unordered_set<std::size_t>& places_of(TargetId target);
  void write_shares(std::size_t place, std::span<const Dose> doses, std::vector<bool>& is_seen);

  delay::RateTable& table_;
  std::unordered_map<std::size_t, History> histories_;  // By place in the table.
  std::unordered_set<std::size_t> changed_;
  std::vector<std::unordered_set<std::size_t>> places_;  // By target: where it has been seen.
  std::vector<std::size_t> ranks_;                       // By target: its place among the doses that are being written.
  std::uint64_t uses_ = 0;
};

}  // namespace causal::run
