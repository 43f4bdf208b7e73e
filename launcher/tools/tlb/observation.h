// Watches a target's TLB events, page faults and huge pages.
#pragma once

#include <functional>

#include "counters/count_log.h"
#include "tools/tlb/attribution.h"
#include "tools/tlb/events.h"
#include "tools/tlb/huge_pages.h"

namespace causal::tlb {

struct Period {
  double end = 0;  // Seconds from the start.
  counters::CountRows rows;
  counters::Count shootdowns;
};

struct Observation {
  Meaning meaning{};
  std::vector<std::string> event_names;  // By role, as is the next.
  std::vector<bool> opened;
  bool kernel = false;
  std::vector<Period> intervals;
  Period total;
  std::vector<Attributed> attributions;
  std::string huge_page_mode;
  std::vector<LargeMapping> mappings;
  std::vector<std::string> notes;
  process::Exit exit;
};

struct Settings {
  cli::Words event_overrides;
  std::uint64_t miss_period = 0;
  std::uint64_t fault_period = 0;
};

// `on_interval` is called as each interval is added. Throws Error if a target other than a command cannot be counted.
Observation observe(counters::Watch& watch, const Settings& settings,
                    const std::function<void(const Observation&)>& on_interval);

}  // namespace causal::tlb
