#include "base/proc/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/files/small_file.h"

namespace causal::proc {

std::chrono::milliseconds from_ticks(long long ticks) {
  return std::chrono::milliseconds(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

std::optional<int> perf_paranoia() {
  int level = 0;
  return std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level ? std::optional(level) : std::nullopt;
}

bool kernel_is_before(const char* version) {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, version) < 0;
}

bool cpu_timers_interrupt_calls() {
#ifdef __aarch64__
  return kernel_is_before("5.16");
#else
  return kernel_is_before("5.9");
#endif
}

ProcessorTime processor_time() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {};
  ProcessorTime time;
  std::ifstream stat("/proc/stat");
  for (std::string name, rest; stat >> name && name.starts_with("cpu"); std::getline(stat, rest)) {
    long long user = 0, nice = 0, system = 0, idle = 0, waiting = 0, interrupts = 0, soft = 0, stolen = 0;
    stat >> user >> nice >> system >> idle >> waiting >> interrupts >> soft >> stolen;
    if (name == "cpu" || !CPU_ISSET(std::stoul(name.substr(3)), &allowed)) continue;
    time.busy += from_ticks(user + nice + system + stolen);
    time.stolen += from_ticks(stolen);
    time.idle += from_ticks(idle + waiting);
    ++time.processors;
  }
  long long microseconds = 0;
  std::sscanf(read_small_file("/proc/pressure/cpu").c_str(), "some %*s %*s %*s total=%lld", &microseconds);
  time.stalled = std::chrono::milliseconds(microseconds / 1000);
  return time;
}

std::string describe_machine() {
  utsname system{};
  uname(&system);
  std::string processor = cpuinfo_field(read_small_file("/proc/cpuinfo"), "model name");
  if (processor.empty()) processor = system.machine;
  return fmt::format("{}, {} cores, Linux {}", processor, sysconf(_SC_NPROCESSORS_ONLN), system.release);
}

std::string cpuinfo_field(const std::string& cpuinfo, std::string_view name) {
  std::istringstream lines(cpuinfo);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos && line.starts_with(name) && line.find_first_not_of(" \t", name.size()) == colon) {
      return line.substr(std::min(colon + 2, line.size()));
    }
  }
  return "";
}

}  // namespace causal::proc
