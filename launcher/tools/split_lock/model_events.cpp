#include "tools/split_lock/model_events.h"

#include <linux/perf_event.h>

#include <algorithm>

namespace causal::split_lock {
namespace {

struct IntelModels {
  const char* name;
  std::uint64_t config;            // umask << 8 | event
  std::uint64_t efficient_config;  // For the E-cores of a hybrid, or 0 if they have none.
  std::vector<int> models;
  int family = 6;
};

const IntelModels* intel_models(const counters::CpuModel& cpu) {
  static const IntelModels kTable[] = {
      // Nehalem to Comet Lake.
      {"SQ_MISC.SPLIT_LOCK", 0x10f4, 0, {0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f, 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f,
                                         0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6}},
      // Ice, Tiger and Rocket Lake.
      {"SQ_MISC.BUS_LOCK", 0x10f4, 0, {0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7}},
      // Sapphire, Emerald and Granite Rapids.
      {"SQ_MISC.BUS_LOCK", 0x102c, 0, {0x8f, 0xcf, 0xad, 0xae}},
      // Alder, Raptor, Meteor and Panther Lake.
      {"SQ_MISC.BUS_LOCK", 0x102c, 0, {0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xcc, 0xd5, 0xe5}},
      // Arrow and Lunar Lake, whose Skymont cores have BUS_LOCK.SPLIT_LOCKS.
      {"SQ_MISC.BUS_LOCK", 0x102c, 0x0863, {0xc5, 0xc6, 0xbd}},
      // Nova Lake.
      {"SQ_MISC.BUS_LOCK", 0x102c, 0, {0x01, 0x03}, 18},
      // Tremont, with the edge bit.
      {"BUS_LOCK.SELF_LOCKS", 0x40063, 0, {0x86, 0x96, 0x9c}},
  };
  for (const IntelModels& row : kTable) {
    if (row.family == cpu.family && std::count(row.models.begin(), row.models.end(), cpu.model) != 0) return &row;
  }
  return nullptr;
}

}  // namespace

std::optional<counters::Event> event_for(const counters::CpuModel& cpu, const std::vector<counters::CorePmu>& hybrid) {
  const bool is_zen = cpu.family == 0x17 || cpu.family == 0x19 || cpu.family == 0x1a;
  if (cpu.vendor == counters::Vendor::kAmd && is_zen) {
    return counters::Event{"ls_locks.bus_lock", {{PERF_TYPE_RAW, 0x0125}}};
  }
  const IntelModels* row = cpu.vendor == counters::Vendor::kIntel ? intel_models(cpu) : nullptr;
  if (row == nullptr) return std::nullopt;
  if (hybrid.empty()) return counters::Event{row->name, {{PERF_TYPE_RAW, row->config}}};
  counters::Event event{row->name};
  for (const counters::CorePmu& pmu : hybrid) {
    const std::uint64_t config = pmu.name == "cpu_core"   ? row->config
                                 : pmu.name == "cpu_atom" ? row->efficient_config
                                                          : 0;
    if (config != 0) event.encodings.push_back({pmu.type, config, 0, pmu.cpus});
  }
  event.partial = event.encodings.size() < hybrid.size();
  return event;
}

}  // namespace causal::split_lock
