// The interrupts by which one CPU makes another drop TLB entries. They are counted for the whole machine only.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "counters/count.h"

namespace causal::tlb {

// By CPU, from the text of /proc/interrupts. Empty if it has no such row.
using Shootdowns = std::map<int, std::uint32_t>;
Shootdowns parse_shootdowns(const std::string& interrupts);

// On `cpus`, or on all if there are none.
counters::Count shootdowns_between(const Shootdowns& earlier, const Shootdowns& later, const std::vector<int>& cpus);

}  // namespace causal::tlb
