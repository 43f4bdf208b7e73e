#include "tools/tlb/observation.h"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <list>
#include <utility>

#include "base/error.h"
#include "base/files/small_file.h"
#include "counters/remarks.h"
#include "tools/tlb/shootdowns.h"

namespace causal::tlb {
namespace {

Shootdowns read_shootdowns() { return parse_shootdowns(read_small_file("/proc/interrupts")); }

// A process's mappings can be read with no counter at all; CPUs have nothing else to show.
void require_some_event(const counters::Watch& watch, const counters::Plan& plan, const counters::CountLog& log) {
  if (watch.places().front().cpu < 0 && !watch.modes().guests_only) return;
  for (std::size_t event = 0; event < plan.events().size(); ++event) {
    if (log.reason(event).empty()) return;
  }
  throw Error("nothing can be counted: " + log.reason(plan.events().size() - 1),
              "A command, or a process of your own, can be watched without privilege or hardware counters.");
}

void explain(Observation& seen) {
  const std::vector<counters::Count>& counts = seen.total.rows.back().counts;
  counters::Remarks remarks;
  for (std::size_t event = 0; event < counts.size(); ++event) {
    const counters::Count& count = counts[event];
    remarks.add(seen.event_names[event], count.reason, count.scaled, count.running);
  }
  remarks.add("shootdowns", seen.total.shootdowns.reason, false, std::nullopt);
  for (const Attributed& attributed : seen.attributions) {
    remarks.add(attributed.name + " by line", attributed.reason, false, std::nullopt);
  }
  for (const std::string& note : remarks.notes()) seen.notes.push_back(note);
  seen.notes.emplace_back(counts[kLoadMisses].value
                              ? seen.meaning.explanation
                              : "a page fault is not a TLB miss; to learn what misses cost here, use --try-huge-pages");
  const auto lacks_huge_pages = [](const LargeMapping& large) {
    return large.resident_bytes >= (32U << 20) && large.huge_bytes < large.resident_bytes / 2 &&
           !large.mapping.name.starts_with('/') && !large.eligible;
  };
  if (seen.huge_page_mode == "madvise" && std::any_of(seen.mappings.begin(), seen.mappings.end(), lacks_huge_pages)) {
    seen.notes.emplace_back(
        "large mappings lack huge pages, which this machine gives only on request: call "
        "madvise(MADV_HUGEPAGE), or for malloc set GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  }
}

}  // namespace

Observation observe(counters::Watch& watch, const Settings& settings,
                    const std::function<void(const Observation&)>& on_interval) {
  // Software events ignore exclude_host: they would show the host's faults as the guests'.
  const bool with_faults = !watch.modes().guests_only;
  const counters::Plan plan = event_plan(settings.event_overrides, with_faults);
  counters::CountLog log(plan, watch);
  require_some_event(watch, plan, log);

  Observation seen{.meaning = meaning_for(counters::cpu_model(read_small_file("/proc/cpuinfo"))),
                   .kernel = watch.modes().kernel,
                   .huge_page_mode = transparent_huge_page_mode()};
  for (const counters::Event& event : plan.events()) {
    seen.opened.push_back(log.reason(seen.event_names.size()).empty());
    seen.event_names.push_back(event.name);
  }
  std::list<Attribution> attributions;
  for (const Role role : {kLoadMisses, kStoreMisses}) {
    if (log.reason(role).empty()) attributions.emplace_back(plan.events()[role], settings.miss_period, watch);
  }
  if (with_faults) {
    attributions.emplace_back(counters::make_event("page-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}),
                              settings.fault_period, watch);
  }

  std::vector<int> cpus;
  for (const counters::Place& place : watch.places()) {
    if (place.cpu >= 0) cpus.push_back(place.cpu);
  }
  CoverageWatch coverage;
  const Shootdowns first = read_shootdowns();
  Shootdowns last = first;
  const auto poll = [&] {
    for (Attribution& attribution : attributions) attribution.poll([&](pid_t process) { coverage.include(process); });
    for (const pid_t process : watch.attached()) coverage.include(process);
    coverage.poll();
  };
  const auto close_interval = [&](double seconds) {
    const Shootdowns earlier = std::exchange(last, read_shootdowns());
    seen.intervals.push_back({seconds, log.close_interval(), shootdowns_between(earlier, last, cpus)});
    on_interval(seen);
  };
  seen.exit = watch.run({poll, close_interval});

  seen.total = {watch.seconds(), log.totals(), shootdowns_between(first, read_shootdowns(), cpus)};
  for (Attribution& attribution : attributions) attribution.stop();
  counters::Locator locator;
  for (Attribution& attribution : attributions) seen.attributions.push_back(attribution.result(locator, seen.notes));
  seen.mappings = coverage.largest();
  explain(seen);
  return seen;
}

}  // namespace causal::tlb
