// How much of the time a server has work, from the scheduler's own accounts.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

namespace causal::diagnosis {

class Utilisation {
 public:
  // Call it now and then, with the server's live processes.
  void look(const std::vector<int>& processes, std::chrono::steady_clock::time_point time);

  // The share of the time for which its busiest thread was runnable. Missing until two looks lie apart.
  std::optional<double> share() const;

 private:
  struct Account {
    std::chrono::nanoseconds first{}, latest{};
  };

  std::map<int, Account> threads_, processes_;
  std::optional<std::chrono::steady_clock::time_point> first_look_;
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace causal::diagnosis
