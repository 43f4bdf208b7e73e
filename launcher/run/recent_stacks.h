// Where a run's time has gone since some moment, by function and by line, each with all that it calls.
#pragma once

#include <string>
#include <vector>

#include "profile/stacks.h"

namespace causal::run {

struct BusyPlace {
  std::string name;  // As --progress takes it.
  std::string function;
  bool is_line = false;
  double seconds = 0;  // Summed over threads. Waiting counts for a tenth.
  double share = 0;
};

// Zero if it is not among them.
double seconds_of(const std::string& name, const std::vector<BusyPlace>& places);

class RecentStacks {
 public:
  // From now on. `stacks` must outlive this.
  explicit RecentStacks(const profile::Stacks& stacks) : stacks_(stacks), before_(stacks.nodes) {}

  // The lines and the out-of-line functions in scope: the busiest first, and of equal ones the outer.
  // With `caller`, only those within that place.
  std::vector<BusyPlace> places(const std::string& caller = "") const;

 private:
  const profile::Stacks& stacks_;
  std::vector<profile::Node> before_;
};

}  // namespace causal::run
