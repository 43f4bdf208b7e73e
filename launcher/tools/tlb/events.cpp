#include "tools/tlb/events.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "counters/usage.h"

namespace causal::tlb {
namespace {

using counters::Count;
using counters::make_event;

constexpr int kFirstZenFamily = 0x17;

counters::Event dtlb_event(const char* name, std::uint64_t operation, std::uint64_t result) {
  return make_event(name, {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | operation << 8 | result << 16});
}

}  // namespace

counters::Plan event_plan(const cli::Words& overrides, bool with_faults) {
  std::vector events{dtlb_event("loads", PERF_COUNT_HW_CACHE_OP_READ, PERF_COUNT_HW_CACHE_RESULT_ACCESS),
                     dtlb_event("load-misses", PERF_COUNT_HW_CACHE_OP_READ, PERF_COUNT_HW_CACHE_RESULT_MISS),
                     dtlb_event("stores", PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_RESULT_ACCESS),
                     dtlb_event("store-misses", PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_RESULT_MISS),
                     make_event("instructions", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS})};
  for (const std::string& text : overrides) {
    const auto event =
        std::find_if(events.begin(), events.end(), [&](const auto& e) { return text.starts_with(e.name + '='); });
    counters::require(event != events.end(), fmt::format("'{}' is not ROLE=EVENT", text),
                      "The roles are loads, load-misses, stores, store-misses and instructions.");
    const counters::Event chosen = counters::named_event(text.substr(event->name.size() + 1));
    *event = {event->name, chosen.encodings, chosen.partial};
  }
  // Two pairs: on many Intel cores one group of four would need every counter that can hold these events.
  std::vector<counters::Group> groups{
      {events[kLoads], events[kLoadMisses]}, {events[kStores], events[kStoreMisses]}, {events[kInstructions]}};
  if (with_faults) {
    groups.push_back({make_event("minor-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN}),
                      make_event("major-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ})});
  }
  return counters::Plan(groups);
}

Meaning meaning_for(const counters::CpuModel& cpu) {
  if (cpu.vendor == counters::Vendor::kIntel) {
    return {{"loads", "load walks", "stores", "store walks"},
            "hit",
            true,
            false,
            "on Intel a miss is a page walk; an access that the second-level TLB serves counts as a hit"};
  }
  if (cpu.vendor == counters::Vendor::kAmd && cpu.family >= kFirstZenFamily) {
    return {{"L1 misses", "walks", "stores", "store misses"},
            "L2 hit",
            true,
            true,
            "on AMD Zen the counts cover loads and stores together, and the hit rate is the second-level TLB's, "
            "among first-level misses"};
  }
  if (cpu.vendor == counters::Vendor::kAmd) {
    return {{"accesses", "walks", "stores", "store misses"},
            "hit",
            true,
            true,
            "on AMD the counts cover loads and stores together"};
  }
  return {{"loads", "load misses", "stores", "store misses"},
          "hit",
          false,
          false,
          "these are the kernel's generic dTLB events; a miss need not be a page walk"};
}

std::optional<double> hit_rate(const Count& accesses, const Count& misses) {
  if (!misses.value || accesses.value.value_or(0) == 0) return std::nullopt;
  return std::max(1 - *misses.value / *accesses.value, 0.0);
}

std::optional<double> misses_per_thousand_instructions(const std::vector<Count>& counts, const Meaning& meaning) {
  const auto& stores = counts[kStoreMisses].value;
  const bool lacks_store_walks = !stores && meaning.misses_are_walks && !meaning.loads_include_stores;
  if (!counts[kLoadMisses].value || lacks_store_walks || counts[kInstructions].value.value_or(0) == 0) return {};
  return 1000 * (*counts[kLoadMisses].value + stores.value_or(0)) / *counts[kInstructions].value;
}

std::optional<double> running_share(const std::vector<Count>& counts) {
  std::optional<double> least;
  for (const Role role : {kLoads, kLoadMisses, kStores, kStoreMisses}) {
    if (counts[role].running) least = std::min(least.value_or(1), *counts[role].running);
  }
  return least;
}

}  // namespace causal::tlb
