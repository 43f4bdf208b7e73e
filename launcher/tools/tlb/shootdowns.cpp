#include "tools/tlb/shootdowns.h"

#include <algorithm>
#include <sstream>

namespace causal::tlb {

Shootdowns parse_shootdowns(const std::string& interrupts) {
  const std::size_t row = interrupts.find("TLB:");
  if (row == std::string::npos) return {};
  std::istringstream heading(interrupts.substr(0, interrupts.find('\n')));
  std::istringstream counts(interrupts.substr(row + 4));
  Shootdowns shootdowns;
  std::uint32_t count = 0;
  for (std::string cpu; heading >> cpu && cpu.starts_with("CPU") && counts >> count;) {
    shootdowns[std::atoi(cpu.c_str() + 3)] = count;
  }
  return shootdowns;
}

counters::Count shootdowns_between(const Shootdowns& earlier, const Shootdowns& later, const std::vector<int>& cpus) {
  if (later.empty()) return counters::Count::unavailable("/proc/interrupts has no row for them on this machine");
  double sum = 0;
  for (const auto& [cpu, count] : later) {
    const bool wanted = cpus.empty() || std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
    if (wanted && earlier.contains(cpu)) sum += count - earlier.at(cpu);  // Right even if the count has wrapped.
  }
  return {.value = sum};
}

}  // namespace causal::tlb
