// Divides a program's sampled time into parts. The samples of one part are in the same slowed targets, so every
// pattern holds all of them or none.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/pairs.h"

namespace causal::analysis {

struct Part {
  std::vector<std::size_t> factors;  // Indices of the targets that it is in.
  std::optional<profile::TargetId> thread;
  double activity = 0;
  double waiting = 0;       // The part of the activity that waits for a timer, a device or an outside peer.
  bool can_be_held = true;  // Not time whose place is unknown.
};

// A target's activity, by index of the part.
using Spread = std::map<std::size_t, double>;

double activity_of(const Spread& spread);

// The ratio of some samples to their expected number, drawn towards 1 as far as chance explains it.
double beyond_chance(double ratio, double samples);

class Parts {
 public:
  // Of these runs, while they reach the point. With no pairs, the parts are the threads.
  // `profile` and the runs must outlive this.
  Parts(const profile::Profile& profile, const Runs& runs, const std::vector<Pair>& pairs, const std::string& point);

  // The most active targets that the patterns name.
  const std::vector<profile::TargetId>& factors() const { return factors_; }
  std::optional<std::size_t> index_of(profile::TargetId factor) const;
  const std::vector<Part>& all() const { return parts_; }

  // Of every sampled line, call, function, thread or process. Empty for other kinds.
  std::map<profile::TargetId, Spread> spreads(profile::TargetKind kind) const;
  // Its activity in each thread, and the thread that has most.
  std::map<profile::TargetId, double> by_thread(const Spread& spread) const;
  std::optional<profile::TargetId> main_thread_of(const Spread& spread) const;
  // Its activity, less its waiting.
  double computing(const Spread& spread) const;
  // Their count and their time alone.
  profile::SampleTotals samples_of(profile::TargetId target) const;

 private:
  // The samples that end at one node of a run's stacks.
  struct Leaf {
    profile::NodeId node = 0;
    std::size_t part = 0;
    double activity = 0;
    std::optional<profile::TargetId> line;
  };

  void choose_factors(const std::vector<Pair>& pairs);
  void divide(const profile::Run& run, std::size_t place, double baselines, std::vector<Leaf>& leaves);
  std::size_t find_or_add(Part part);

  const profile::Profile& profile_;
  std::vector<profile::TargetId> factors_;
  std::map<profile::TargetId, std::size_t> indices_;
  std::vector<Part> parts_;
  std::map<std::tuple<std::vector<std::size_t>, std::optional<profile::TargetId>, bool>, std::size_t> known_;
  std::map<const profile::Run*, std::vector<Leaf>> leaves_;
};

}  // namespace causal::analysis
