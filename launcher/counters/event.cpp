#include "counters/event.h"

#include <fmt/format.h>
#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>

#include "base/error.h"

namespace causal::counters {
namespace {

struct ArmEvent {
  std::uint32_t type;
  std::uint64_t config;
  const char* name;
};

// The Arm architecture's names for the generic events.
constexpr ArmEvent kArmEvents[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cpu_cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "inst_retired"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "l1d_cache"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "l1d_cache_refill"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "br_retired"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "br_mis_pred"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus_cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stall_frontend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stall_backend"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB, "l1d_tlb"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, "l1d_tlb_refill"}};

// A generic event names its PMU in the upper half of `config`. Before Linux 6.6 arm64 refuses that, so there the
// PMU's own code for the event is used, which every kernel takes.
Encoding on_pmu(Encoding encoding, const CorePmu& pmu) {
  encoding.cpus = pmu.cpus;
  for (const ArmEvent& event : kArmEvents) {
    if (event.type != encoding.type || event.config != encoding.config || !pmu.codes.contains(event.name)) continue;
    encoding.type = pmu.type;
    encoding.config = pmu.codes.at(event.name);
    return encoding;
  }
  encoding.config |= std::uint64_t{pmu.type} << 32;
  return encoding;
}

perf_event_attr encode(const std::string& name, int default_modes) {
  perf_event_attr attributes{};
  pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
  pfm_err_t result = pfm_initialize();
  if (result == PFM_SUCCESS)
    result = pfm_get_os_event_encoding(name.c_str(), default_modes, PFM_OS_PERF_EVENT, &request);
  if (result != PFM_SUCCESS) {
    throw Error(fmt::format("unknown event '{}': {}", name, pfm_strerror(result)),
                "Give a generic name such as branches or page-faults, a raw code such as r10f4, or libpfm4's name "
                "for an event of this processor. It may end in :u, :k or :u:k.",
                exit_status::kUsage);
  }
  return attributes;
}

// In user mode these would read a plain zero.
bool happens_only_in_kernel(const perf_event_attr& event) {
  constexpr std::uint64_t kCgroupSwitches = 11;  // Older headers lack the name.
  return event.type == PERF_TYPE_TRACEPOINT ||
         (event.type == PERF_TYPE_SOFTWARE &&
          (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES || event.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
           event.config == kCgroupSwitches));
}

Privilege privilege_of(const std::string& name, const perf_event_attr& event) {
  // A name that gives its modes is encoded alike, whatever the default.
  const bool is_given = encode(name, PFM_PLM0).exclude_kernel == event.exclude_kernel;
  if (!is_given) return happens_only_in_kernel(event) ? Privilege::kKernel : Privilege::kTargets;
  if (event.exclude_kernel && (event.exclude_user || happens_only_in_kernel(event))) {
    throw Error(fmt::format("the event '{}' never happens in the modes that it names", name), "Leave out its modifier.",
                exit_status::kUsage);
  }
  return event.exclude_kernel ? Privilege::kUser : event.exclude_user ? Privilege::kKernel : Privilege::kBoth;
}

}  // namespace

bool Encoding::exists_on(int cpu) const {
  return cpu < 0 || cpus.empty() || std::binary_search(cpus.begin(), cpus.end(), cpu);
}

Event make_event(std::string name, const Encoding& encoding, const std::vector<CorePmu>& pmus) {
  const bool generic = encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
  if (!generic || pmus.empty()) {
    const auto owns = [&](const CorePmu& pmu) { return pmu.type == encoding.type; };
    const auto owner = std::find_if(pmus.begin(), pmus.end(), owns);
    if (owner == pmus.end()) return {std::move(name), {encoding}};
    Event event{std::move(name), {encoding}, true};
    event.encodings.front().cpus = owner->cpus;
    return event;
  }
  Event event{std::move(name)};
  for (const CorePmu& pmu : pmus) event.encodings.push_back(on_pmu(encoding, pmu));
  return event;
}

Event named_event(const std::string& name) {
  const perf_event_attr event = encode(name, PFM_PLM3);
  return make_event(name,
                    {event.type, event.config, event.config1, {}, privilege_of(name, event), event.exclude_host != 0});
}

}  // namespace causal::counters
