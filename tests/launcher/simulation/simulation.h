// A program whose true gains are known, profiled as `causal run` would: short slices, coarse samples, a noisy machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace causal::testing {

struct SimulatedLine {
  double activity = 0;  // The share of the time for which it runs, while it is in its phase.
  double yield = 1;     // The share of the time saved on it that reaches the progress point.
  double most = 1;      // The gain at which another thread becomes the slowest.
  std::function<bool(double seconds)> in_phase = [](double) { return true; };
};

struct Simulation {
  std::vector<SimulatedLine> lines;
  double seconds = 2;
  double slice = 0.016;  // Seconds.
  std::vector<double> speedups = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0};
  double noise = 0.01;      // Of each slice alone.
  double lingering = 0;     // Noise that lasts for about 200 ms.
  double stall_chance = 0;  // That the machine makes a slice 20 to 300% slower.
  double slow_path = 0;     // The chance that a visit takes a path twenty times as long, on no line of these.
  bool latency = false;
  std::function<double(double seconds)> cost = [](double) { return 1e6; };
};

class Simulator {
 public:
  Simulator(Simulation simulation, unsigned seed) : simulation_(std::move(simulation)), random_(seed) {}

  // The target of line N is "app.cpp:N".
  profile::Profile run() {
    profile::Profile profile{
        .points = {{"op", simulation_.latency ? profile::PointKind::kLatency : profile::PointKind::kThroughput}}};
    for (std::size_t i = 0; i < simulation_.lines.size(); ++i) {
      profile.targets.push_back({{profile::TargetKind::kLine, "app.cpp:" + std::to_string(i)}});
    }
    tried_.resize(simulation_.lines.size());
    for (int index = 0; now_ < simulation_.seconds; ++index) {
      const std::size_t count = simulation_.speedups.size();
      const std::size_t least = now_ < 0.5 ? count / 2 : 0;
      const double speedup =
          simulation_.speedups[std::uniform_int_distribution<std::size_t>(least, count - 1)(random_)];
      run_slice(choose(), index % 3 == 0 ? 0 : speedup);
    }
    run_.runtime.time = nanoseconds(now_ * 1e9);
    profile.runs.push_back(std::move(run_));
    return profile;
  }

 private:
  static constexpr double kPeriod = 1e6;

  struct Tried {
    double gains = 0;
    double speedups = 0;
  };

  static profile::Nanoseconds nanoseconds(double count) { return profile::Nanoseconds(std::llround(count)); }
  double normal() { return std::normal_distribution<double>()(random_); }
  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  double activity(std::size_t line) const {
    return simulation_.lines[line].in_phase(now_) ? simulation_.lines[line].activity : 0;
  }

  // Among the lines that are running: half by how hot each is, half by how well it has done so far.
  std::size_t choose() {
    const bool greedy = uniform() < 0.5;
    std::vector<double> weights;
    for (std::size_t i = 0; i < tried_.size(); ++i) {
      const double slope = (tried_[i].gains + activity(i) / 2) / (tried_[i].speedups + 0.5);
      weights.push_back(1e-9 + (greedy && activity(i) > 0 ? std::pow(std::max(0.0, slope), 2) : activity(i)));
    }
    return std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_);
  }

  double samples_of(std::size_t line, double time) {
    return std::binomial_distribution<int>(static_cast<int>(std::floor(time / kPeriod + uniform())),
                                           activity(line))(random_);
  }

  void run_slice(std::size_t selected, double speedup) {
    const double memory = std::exp(-simulation_.slice / 0.2);
    mood_ = mood_ * memory + simulation_.lingering * std::sqrt(1 - memory * memory) * normal();
    const double cost = simulation_.cost(now_) * (1 + mood_) * (1 + simulation_.noise * normal());
    double visits = 0;
    double time = 0;
    double fast = 0;
    for (; time < simulation_.slice * 1e9; ++visits) {
      fast += cost;
      time += uniform() < simulation_.slow_path ? 20 * cost : cost;
    }
    const double stall = uniform() < simulation_.stall_chance ? time * (0.2 + 2.8 * std::pow(uniform(), 2)) : 0;
    const SimulatedLine& line = simulation_.lines[selected];
    const double samples = samples_of(selected, fast);
    const double saved = std::min(line.yield * speedup * samples * kPeriod, line.most * time);
    const double elapsed = std::max(1.0, time + stall - saved);
    profile::Measurement seen{{}, visits, elapsed};
    if (simulation_.latency) seen.histogram = histogram(visits, elapsed / visits);
    run_.slices.push_back({profile::TargetId(selected),
                           speedup,
                           nanoseconds(now_ * 1e9),
                           nanoseconds(elapsed),
                           samples,
                           nanoseconds(samples * kPeriod),
                           {seen}});
    tried_[selected].gains += speedup > 0 ? 1 - elapsed / time : 0;
    tried_[selected].speedups += speedup;
    for (std::size_t i = 0; i < tried_.size(); ++i) {
      const double count = i == selected ? samples : samples_of(i, fast);
      profile::SampleTotals& totals = run_.samples[profile::TargetId(i)];
      totals.count += count;
      totals.time += nanoseconds(count * kPeriod);
      if (speedup == 0)
        totals.baseline_time = {profile::entry_of(totals.baseline_time, 0) + nanoseconds(count * kPeriod)};
    }
    if (speedup == 0)
      run_.runtime.baselines = {profile::entry_of(run_.runtime.baselines, 0) + nanoseconds(time + stall)};
    now_ += (time + stall) * 1e-9;
  }

  // Latencies are exponential, so every percentile falls by the share that the mean does.
  std::vector<profile::LatencyBucket> histogram(double requests, double mean) {
    std::map<long, std::uint64_t> counts;
    for (long i = 0; i < std::lround(requests); ++i) {
      ++counts[std::lround(std::log(1 + mean * std::exponential_distribution<double>()(random_)) / std::log(1.02))];
    }
    std::vector<profile::LatencyBucket> buckets;
    buckets.reserve(counts.size());
    for (const auto& [bucket, count] : counts) buckets.push_back({nanoseconds(std::pow(1.02, bucket)), count});
    return buckets;
  }

  Simulation simulation_;
  std::mt19937 random_;
  profile::Run run_;
  std::vector<Tried> tried_;
  double now_ = 0;
  double mood_ = 0;
};

}  // namespace causal::testing
