// The counts of a watch, by place and by interval.
#pragma once

#include <string>
#include <vector>

#include "counters/counter_set.h"
#include "counters/watch.h"

namespace causal::counters {

struct CountRow {
  std::string place;
  std::vector<Count> counts;  // By the plan's events.
};

// Where there are several places: a row for each that counted something, then their sum, as "all".
using CountRows = std::vector<CountRow>;

class CountLog {
 public:
  CountLog(const Plan& plan, const Watch& watch) : watch_(watch), set_(plan, watch.places(), watch.modes()) {}

  CountRows close_interval();
  CountRows totals() const;

  // Why the event could not be opened; empty if it was.
  const std::string& reason(std::size_t event) const { return set_.reason(event); }

 private:
  CountRows rows(const Snapshot& earlier, const Snapshot& later, std::vector<Count> sum) const;

  const Watch& watch_;
  CounterSet set_;
  Snapshot last_;
};

}  // namespace causal::counters
