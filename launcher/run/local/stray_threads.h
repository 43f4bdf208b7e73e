// Finds threads that the runtime did not see start, or that are still dormant, and invites them to join.
//
// The invitation is the signal of a perf event that counts only the thread's time in user mode, so it interrupts no
// system call, and never reaches a thread that only waits.
#pragma once

#include <map>
#include <set>

#include "run/local/segments.h"

namespace causal::run {

class StrayThreads {
 public:
  explicit StrayThreads(Segments& segments) : segments_(segments) {}

  // Call it now and then.
  void look(const std::vector<int>& processes);
  // The most that have gone on working unsampled.
  int count() const { return most_; }

 private:
  struct Stray {
    Duration first_user_time{};
    Descriptor invitation;
  };

  Segments& segments_;
  std::set<int> known_;  // The shared sets may forget them.
  std::map<int, Stray> strays_;
  int most_ = 0;
  std::uint32_t arrivals_ = 0;
};

}  // namespace causal::run
