// Chooses each experiment's target and speedup. Pure: it is told what was sampled and measured, and reads no clock.
//
// A target cannot gain more than its share of the time, so samples give a prior. Experiments go where they narrow the
// largest possible gains most, and every target that is running keeps some chance.
#pragma once

#include <optional>
#include <random>
#include <set>

#include "experiments/targets.h"

namespace causal::experiments {

struct Choice {
  TargetId target{};
  double speedup = 0;
};

// One progress point's answer to one experiment.
struct Outcome {
  std::size_t point = 0;
  double gain = 0;
  double activity = 0;  // The target's time over the time that the same work takes at baseline.
};

struct Estimate {
  TargetId target{};
  double slope = 0;
  double error = 0;  // One standard deviation.
  int experiments = 0;
};

class Scheduler {
 public:
  // `speedups`, if not empty, are the only ones chosen. With `whole_runs`, an experiment spans every phase of the
  // program, so a target need not have run lately.
  Scheduler(std::vector<double> speedups, std::uint64_t seed, bool whole_runs = false);

  void sampled(TargetId target, Duration weight);
  // Ends a period of sampling.
  void elapsed(Duration time);

  // Among `fixed` if that is given, else among the targets that have run lately.
  std::optional<Choice> choose(std::size_t point, const std::set<TargetId>* fixed);

  // `stopped` is the share of real time for which the experiment stopped the world.
  void ran(const Choice& choice, double stopped);
  void measured(const Choice& choice, const Outcome& outcome);
  // An experiment held the program up for too long, so the next ones stop the world less.
  void overran();
  // The relative difference between two baselines in a row, from which the noise is learned.
  void baseline_changed(std::size_t point, double change);

  // Those that have been sampled, most time first.
  std::vector<TargetId> hottest() const;

  // Of the targets that have been tried, the one whose gain is best supported.
  std::optional<Estimate> leader(std::size_t point) const;
  // The leader is known to `precision` at 95%, and so is every target that might beat it.
  bool is_sure(std::size_t point, double precision, const std::set<TargetId>* fixed) const;

 private:
  struct Evidence {
    int experiments = 0;
    double speedup_squares = 0;
    double products = 0;
  };

  struct Level {
    int experiments = 0;
    int results = 0;
    double gains = 0;
  };

  struct State {
    double total = 0;      // Sampled nanoseconds.
    double last_seen = 0;  // In `elapsed_`.
    std::uint64_t samples = 0;
    double stopped_per_speedup = 0;
    int experiments = 0;
    std::vector<Level> levels;
    std::map<std::size_t, Evidence> evidence;  // By point.
  };

  State& state(TargetId target);
  double activity(const State& state) const;
  bool is_running(const State& state) const;
  Estimate estimate(TargetId target, std::size_t point) const;
  double noise(std::size_t point) const;
  double choose_speedup(State& state);

  bool free_speedups_;
  bool whole_runs_;
  double most_stopped_;
  std::vector<double> speedups_;
  std::mt19937_64 random_;
  std::vector<State> states_;
  std::map<std::size_t, double> mean_changes_;
  long choices_ = 0;
  double elapsed_ = 0;
  double last_period_ = 0;
};

}  // namespace causal::experiments
