// Notices when the profiler has stopped or slowed the program far more than it meant to, whatever the fault. Pure.
#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "run/tuning.h"

namespace causal::run {

class StandstillWatch {
 public:
  // Told often, in every slice and between slices: by how much the world has stood still since the last call, and how
  // much of that was asked for. True if the rest has lately taken most of the time.
  bool stopped_too_long(Duration real, Duration stopped, Duration asked) {
    const Duration unasked = std::min(stopped, real) - std::min(asked, real);
    excess_ = std::max(excess_ + unasked - real / 2, 0ns);
    if (excess_ <= tuning::kMostStandstill) return false;
    excess_ = 0ns;
    return true;
  }

 private:
  Duration excess_{};
};

class Watchdog {
 public:
  void measured_baseline(std::size_t point, double cost) {
    std::deque<double>& costs = baselines_[point];
    costs.push_back(cost);
    if (costs.size() > kBaselinesKept) costs.pop_front();
  }

  bool is_too_slow(std::size_t point, double cost) const {
    const auto costs = baselines_.find(point);
    return costs != baselines_.end() && costs->second.size() >= kLeastBaselines &&
           cost > tuning::kMostSlowdown * std::ranges::max(costs->second);
  }

  // For how long the program is left alone after an overrun. It doubles while they keep coming.
  Duration back_off() { return rest_ = std::clamp<Duration>(2 * rest_, 20ms, 10s); }
  void went_well() { rest_ = rest_ * 3 / 4; }

 private:
  static constexpr std::size_t kBaselinesKept = 32;
  static constexpr std::size_t kLeastBaselines = 3;

  Duration rest_{};
  std::map<std::size_t, std::deque<double>> baselines_;
};

}  // namespace causal::run
