// How much of the time a program has work, from the scheduler's own accounts.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "base/proc/processes.h"

namespace causal::diagnosis {

class Utilisation {
 public:
  // Call it now and then, with its live processes.
  void look(const std::vector<int>& processes, std::chrono::steady_clock::time_point time);

  // The share of the time for which its busiest thread was runnable. Missing until two looks lie apart.
  std::optional<double> share() const;
  // The largest share of the time for which one of its threads waited for a processor.
  double queued_share() const;

 private:
  struct Account {
    proc::RunnableTime first, latest;
  };

  double share_of(std::chrono::nanoseconds time) const { return std::chrono::duration<double>(time) / elapsed_; }

  std::map<int, Account> threads_, processes_;
  std::optional<std::chrono::steady_clock::time_point> first_look_;
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace causal::diagnosis
