// The event that counts split locks on each model of processor.
#pragma once

#include <optional>
#include <vector>

#include "counters/event.h"

namespace causal::split_lock {

// None for a model that is not listed: a raw code opens on any processor, and would count something else.
// The codes are those of Intel's perfmon tables and of the kernel's tables for AMD.
std::optional<counters::Event> event_for(const counters::CpuModel& cpu, const std::vector<counters::CorePmu>& hybrid);

}  // namespace causal::split_lock
