// perf_event_open, and what its refusals mean.
#pragma once

#include <linux/perf_event.h>

#include <string>

#include "base/files/descriptor.h"
#include "counters/event.h"

namespace causal::counters {

perf_event_attr attributes_for(const Encoding& encoding, const Place& place, const Modes& modes);

struct Opened {
  Descriptor descriptor;
  int failure = 0;  // An errno, if there is no descriptor.
};

Opened open_event(perf_event_attr attributes, const Place& place, int leader = -1);

// A clause that gives the cause and, where there is one, the cure.
std::string refusal_reason(int failure, const Encoding& encoding, const Place& place, const Modes& modes);

}  // namespace causal::counters
