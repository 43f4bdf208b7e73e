// Chooses which targets each pair of slowdowns slows. It reads no clock.
//
// A pattern divides the program into threads, and their leading calls or lines, and slows a random half. The pair's
// other slice slows the rest. Targets that turn out to gain nothing give up their places to smaller ones that may.
#pragma once

#include <random>

#include "run/options.h"
#include "run/recording.h"

namespace causal::run {

using Pattern = std::vector<profile::Choice>;

Pattern opposite_of(Pattern pattern);

class PatternPlanner {
 public:
  PatternPlanner(const Options& options, const Targets& targets, Recording& recording, std::uint64_t seed)
      : options_(options), targets_(targets), recording_(recording), random_(seed) {}

  // The share of the time that slowdowns should get.
  double share_of_time(const std::string& point);

  // As small as the program's noise allows, since a large one moves the bottleneck.
  double dose(const std::string& point);

  // Has room for the `spell`, which goes before it. Empty while nothing is running.
  Pattern plan(const std::string& point, const Pattern& spell);

  // Threads whose effect may come late, all slowed or all spared. Empty if no spell is due.
  // `share` is what spells have had of the slowdowns' time.
  Pattern plan_spell(const std::string& point, double share);

 private:
  const analysis::Estimates& estimates(const std::string& point);
  const std::vector<TargetId>& running(profile::TargetKind kind);
  std::vector<TargetId> leaders(const std::string& point, profile::TargetKind kind, std::size_t most);
  bool toss(double chance = 0.5) { return std::bernoulli_distribution(chance)(random_); }

  const Options& options_;
  const Targets& targets_;
  Recording& recording_;
  std::mt19937_64 random_;
  int pairs_ = 0;
  std::map<profile::TargetKind, std::pair<int, std::vector<TargetId>>> running_;  // With `pairs_` when it was made.
};

}  // namespace causal::run
