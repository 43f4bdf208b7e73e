// What /proc and /sys say about this machine's processors and threads.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace causal::counters {

enum class Vendor { kIntel, kAmd, kOther };

struct CpuModel {
  Vendor vendor = Vendor::kOther;
  int family = 0;
  int model = 0;
};

// The counters of one kind of core.
struct CorePmu {
  std::string name;
  std::uint32_t type = 0;
  std::vector<int> cpus;
  std::map<std::string, std::uint64_t> codes = {};  // Of the events that it lists by name.
};

CpuModel cpu_model(const std::string& cpuinfo);

// As in "0-3,8". Sorted, with no repeats; nothing if it is malformed.
std::optional<std::vector<int>> parse_number_list(std::string_view text);
std::vector<int> online_cpus();

// One for each kind of core on a hybrid processor, and none on any other.
std::vector<CorePmu> hybrid_pmus(const std::filesystem::path& devices = "/sys/bus/event_source/devices");

}  // namespace causal::counters
