// Notices that samples have fallen in step with a thread's rounds of work and spinning. They then see only one or the
// other for a long while, and the thread is credited with far more waiting than it did, or far less.
#pragma once

#include <algorithm>
#include <cmath>

namespace causal::delay {

class BeatDetector {
 public:
  void sampled(bool spinning) {
    count_ = std::min(count_ + 1, kMemory);
    share_ += (static_cast<float>(spinning) - share_) / static_cast<float>(count_);
    surplus_ += static_cast<float>(spinning) - share_ - surplus_ / 32;
    ++since_change_;
  }

  // Recent samples have strayed from the usual share of spinning.
  bool wants_new_period() const { return since_change_ >= kLeastSamples && std::abs(surplus_) > kMostSurplus; }
  void period_changed() { surplus_ = 0, since_change_ = 0; }

 private:
  static constexpr int kMemory = 128;
  // A new period costs as much as thirty samples.
  static constexpr int kLeastSamples = 12;
  static constexpr float kMostSurplus = 2.5F;

  int count_ = 0;
  long since_change_ = 0;
  float share_ = 0;
  float surplus_ = 0;
};

}  // namespace causal::delay
