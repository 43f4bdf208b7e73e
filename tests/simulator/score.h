// Estimates against the truth, over many simulated runs.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "simulator/simulator.h"

namespace causal::testing {

inline const analysis::RankedTarget* line_of(const analysis::PointReport& point, int line) {
  for (const analysis::RankedTarget& finding : point.targets) {
    if (finding.target.location == "app.cpp:" + std::to_string(line)) return &finding;
  }
  return nullptr;
}

class Score {
 public:
  void add(const analysis::Bounded& estimate, double truth) {
    ++count_;
    error_ += estimate.value - truth;
    squares_ += std::pow(estimate.value - truth, 2);
    if (!estimate.interval) return;
    ++intervals_;
    held_ += estimate.interval->low <= truth && truth <= estimate.interval->high ? 1 : 0;
    reach_ += (estimate.interval->high - estimate.interval->low) / 2;
  }

  double bias() const { return error_ / count_; }
  double rms_error() const { return std::sqrt(squares_ / count_); }
  double coverage() const { return held_ / intervals_; }
  double reach() const { return reach_ / intervals_; }
  double share_with_intervals() const { return intervals_ / count_; }

 private:
  double count_ = 0;
  double intervals_ = 0;
  double error_ = 0;
  double squares_ = 0;
  double held_ = 0;
  double reach_ = 0;
};

}  // namespace causal::testing
