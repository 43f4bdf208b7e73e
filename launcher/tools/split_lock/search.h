// Watches a target for split locks, with the processor's own event where there is one, and otherwise with a timer.
#pragma once

#include <functional>

#include "counters/watch.h"
#include "tools/split_lock/callers.h"
#include "tools/split_lock/findings.h"

namespace causal::split_lock {

struct Settings {
  std::optional<Method> method;
  std::optional<std::string> event;  // In place of the model's.
  std::uint64_t event_period = 0;
  std::uint64_t frequency = 0;
  ChainParts chains;
  std::optional<std::uint64_t> most_hits;  // The watch ends after so many samples of split locks.
};

struct Hit {
  double time = 0;  // Seconds from the start.
  const counters::Sample& sample;
  counters::Site site;
};

struct Listener {
  std::function<void(const Findings&)> interval;  // As each is added.
  std::function<void(const Hit&)> hit;            // May be empty.
};

// Throws Error, before anything is run, if the target cannot be sampled.
Findings search(counters::Watch& watch, const Settings& settings, const Listener& listener);

}  // namespace causal::split_lock
