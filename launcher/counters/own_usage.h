// What the watching itself costs.
#pragma once

#include <chrono>
#include <string>

namespace causal::counters {

class OwnUsage {
 public:
  // Our share of a core since the last call, or since construction, and our peak memory.
  std::string text();

 private:
  struct Reading {
    std::chrono::steady_clock::time_point time;
    std::chrono::microseconds user, system;
    double peak_bytes;
  };

  static Reading read();

  Reading last_ = read();
};

}  // namespace causal::counters
