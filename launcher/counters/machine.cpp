#include "counters/machine.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/machine.h"

namespace causal::counters {
namespace {

constexpr int kNumberLimit = 1 << 16;

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::map<std::string, std::uint64_t> event_codes(const std::filesystem::path& pmu) {
  constexpr std::string_view kField = "event=0x";
  std::map<std::string, std::uint64_t> codes;
  std::error_code missing;
  for (const auto& event : std::filesystem::directory_iterator(pmu / "events", missing)) {
    const std::string text = read_small_file(event.path());
    if (!text.starts_with(kField) || text.find(',') != std::string::npos) continue;
    std::from_chars(text.data() + kField.size(), text.data() + text.size(), codes[event.path().filename()], 16);
  }
  return codes;
}

}  // namespace

CpuModel cpu_model(const std::string& cpuinfo) {
  const std::string vendor = proc::cpuinfo_field(cpuinfo, "vendor_id");
  return {vendor == "GenuineIntel"   ? Vendor::kIntel
          : vendor == "AuthenticAMD" ? Vendor::kAmd
                                     : Vendor::kOther,
          leading_number(proc::cpuinfo_field(cpuinfo, "cpu family")),
          leading_number(proc::cpuinfo_field(cpuinfo, "model"))};
}

std::optional<std::vector<int>> parse_number_list(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::set<int> numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();;) {
    int first = -1;
    auto parsed = std::from_chars(at, end, first);
    int last = first;
    if (parsed.ptr != end && *parsed.ptr == '-') parsed = std::from_chars(parsed.ptr + 1, end, last);
    if (parsed.ec != std::errc() || first < 0 || last < first || last >= kNumberLimit) return std::nullopt;
    for (int number = first; number <= last; ++number) numbers.insert(number);
    if (parsed.ptr == end) return std::vector<int>(numbers.begin(), numbers.end());
    if (*parsed.ptr != ',') return std::nullopt;
    at = parsed.ptr + 1;
  }
}

std::vector<int> online_cpus() {
  if (auto listed = parse_number_list(read_small_file("/sys/devices/system/cpu/online"))) return *listed;
  std::vector<int> cpus;
  std::istringstream lines(read_small_file("/proc/cpuinfo"));
  for (std::string line; std::getline(lines, line);) {
    if (const std::string cpu = proc::cpuinfo_field(line, "processor"); !cpu.empty())
      cpus.push_back(leading_number(cpu));
  }
  return cpus;
}

std::vector<CorePmu> hybrid_pmus(const std::filesystem::path& devices) {
  std::vector<CorePmu> pmus;
  std::error_code missing;
  for (const auto& device : std::filesystem::directory_iterator(devices, missing)) {
    if (const auto cpus = parse_number_list(read_small_file(device.path() / "cpus"))) {
      pmus.push_back({device.path().filename(),
                      static_cast<std::uint32_t>(leading_number(read_small_file(device.path() / "type"))), *cpus,
                      event_codes(device.path())});
    }
  }
  if (pmus.size() < 2) return {};
  std::sort(pmus.begin(), pmus.end(), [](const auto& a, const auto& b) { return a.cpus < b.cpus; });
  return pmus;
}

}  // namespace causal::counters
