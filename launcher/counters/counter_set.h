// Counts events in places. Each event is optional: one that cannot be counted has a reason instead of a value.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/files/descriptor.h"
#include "counters/count.h"
#include "counters/event.h"

namespace causal::counters {

// Events that are scheduled together, so that their ratios are exact.
using Group = std::vector<Event>;

// The events that this machine will count, found by trying them on the calling thread.
class Plan {
 public:
  // A group that cannot be scheduled whole is split into single events. Events are numbered in the order given.
  explicit Plan(const std::vector<Group>& groups);

  const std::vector<Event>& events() const { return events_; }
  const std::string& reason(std::size_t event) const { return reasons_[event]; }  // Empty if it can be counted.

 private:
  friend class CounterSet;
  void admit(const Event& event);
  bool runs_together(const std::vector<std::size_t>& members) const;

  std::vector<Event> events_;
  std::vector<std::string> reasons_;
  std::vector<std::vector<std::size_t>> groups_;
};

// Readings by event, then by place.
using Snapshot = std::vector<std::vector<Reading>>;

// Counters cannot be reused for a second exec: their times freeze. Make a new set for each run.
class CounterSet {
 public:
  CounterSet(const Plan& plan, const std::vector<Place>& places, const Modes& modes);

  const std::string& reason(std::size_t event) const { return counters_[event].reason; }

  Snapshot read() const;

  // By event: the counts between two snapshots, in one place or summed over all.
  std::vector<Count> between(const Snapshot& earlier, const Snapshot& later, std::optional<std::size_t> place) const;

  // The sums from the start until now, where an event that never began is unavailable rather than zero.
  std::vector<Count> totals() const;

 private:
  struct Counter {
    std::vector<std::vector<Descriptor>> places;  // One descriptor for each kind of core.
    std::string reason;
    bool partial = false;
  };

  std::vector<Counter> counters_;
};

}  // namespace causal::counters
