// The events of `causal tlb`, and what each vendor's processors mean by them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/cli/command.h"
#include "counters/counter_set.h"

namespace causal::tlb {

// Indexes of the plan's events.
enum Role : std::size_t { kLoads, kLoadMisses, kStores, kStoreMisses, kInstructions, kMinorFaults, kMajorFaults };

// `overrides` are ROLE=EVENT. Throws Error.
counters::Plan event_plan(const cli::Words& overrides, bool with_faults);

struct Meaning {
  std::array<const char*, 4> labels;  // Of the first four roles.
  const char* hit_label;
  bool misses_are_walks;
  bool loads_include_stores;
  const char* explanation;
};

Meaning meaning_for(const counters::CpuModel& cpu);

// None where a count is missing or there were no accesses. Speculative walks can outnumber retired loads: then 0.
std::optional<double> hit_rate(const counters::Count& accesses, const counters::Count& misses);

std::optional<double> misses_per_thousand_instructions(const std::vector<counters::Count>& counts,
                                                       const Meaning& meaning);

// The least running share of the dTLB events.
std::optional<double> running_share(const std::vector<counters::Count>& counts);

}  // namespace causal::tlb
