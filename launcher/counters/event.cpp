#include "counters/event.h"

#include <fmt/core.h>
#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>

#include "cli/error.h"

namespace causal::counters {

bool Encoding::exists_on(int cpu) const {
  return cpu < 0 || cpus.empty() || std::binary_search(cpus.begin(), cpus.end(), cpu);
}

Event make_event(std::string name, const Encoding& encoding, const std::vector<CorePmu>& pmus) {
  const bool generic = encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
  if (!generic || pmus.empty()) {
    const auto owns = [&](const CorePmu& pmu) { return pmu.type == encoding.type; };
    const auto owner = std::find_if(pmus.begin(), pmus.end(), owns);
    if (owner == pmus.end()) return {std::move(name), {encoding}};
    return {std::move(name), {{encoding.type, encoding.config, encoding.config1, owner->cpus}}, true};
  }
  Event event{std::move(name)};
  for (const CorePmu& pmu : pmus) {
    event.encodings.push_back({encoding.type, encoding.config | std::uint64_t{pmu.type} << 32, 0, pmu.cpus});
  }
  return event;
}

Event named_event(const std::string& name) {
  perf_event_attr attributes{};
  pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
  pfm_err_t result = pfm_initialize();
  if (result == PFM_SUCCESS) result = pfm_get_os_event_encoding(name.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &request);
  if (result != PFM_SUCCESS) {
    throw Error(fmt::format("unknown event '{}': {}", name, pfm_strerror(result)),
                "Give a generic name such as branches or page-faults, a raw code such as r10f4, or libpfm4's name "
                "for an event of this processor.",
                exit_status::kUsage);
  }
  return make_event(name, {attributes.type, attributes.config, attributes.config1});
}

}  // namespace causal::counters
