#include "process/procfs.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

namespace causal::process {
namespace {

std::chrono::milliseconds from_ticks(long long ticks) {
  return std::chrono::milliseconds(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

// A process whose first thread has exited has no memory of its own in /proc, but its other threads do.
std::string live_folder(int process) {
  std::error_code gone;
  std::string folder = fmt::format("/proc/{}", process);
  if (!std::filesystem::read_symlink(folder + "/exe", gone).empty()) return folder;
  for (std::filesystem::directory_iterator task(folder + "/task", gone), end; !gone && task != end;
       task.increment(gone)) {
    if (task->path().filename() != std::to_string(process)) return task->path();
  }
  return folder;
}

// Calls `visit(inode, path)` for each mapping until it returns true.
template <class Visitor>
bool any_mapping(int process, Visitor visit) {
  std::ifstream maps(live_folder(process) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long inode = 0;
    int path_at = 0;
    if (std::sscanf(line.c_str(), "%*s %*s %*s %*s %lu %n", &inode, &path_at) == 1 &&
        visit(inode, line.substr(path_at)))
      return true;
  }
  return false;
}

}  // namespace

std::string read_small_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::optional<int> perf_paranoia() {
  int level = 0;
  return std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level ? std::optional(level) : std::nullopt;
}

bool maps_memory_file(int process, std::uint64_t inode) {
  return any_mapping(process, [&](unsigned long mapped, const std::string& path) {
    return mapped == inode && path.starts_with("/memfd:");
  });
}

std::string executable_of(int process) {
  std::error_code gone;
  return std::filesystem::read_symlink(live_folder(process) + "/exe", gone);
}

std::string mapped_file_named(int process, const std::string& name) {
  std::string found;
  any_mapping(process, [&](unsigned long, const std::string& path) {
    if (std::filesystem::path(path).filename().string().starts_with(name)) found = path;
    return !found.empty();
  });
  return found;
}

// User and system time, then the same of the children that were waited for.
static std::array<long long, 4> ticks_in(const std::string& stat_file) {
  const std::string line = read_small_file(stat_file);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 14; ++field) fields >> skipped;
  std::array<long long, 4> ticks{};
  for (long long& value : ticks) fields >> value;
  return ticks;
}

std::chrono::milliseconds cpu_time_of(int process) {
  const auto ticks = ticks_in(fmt::format("/proc/{}/stat", process));
  return from_ticks(ticks[0] + ticks[1] + ticks[2] + ticks[3]);
}

std::vector<int> threads_of(int process) {
  std::vector<int> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", process), gone), end; entry != end;
       entry.increment(gone))
    threads.push_back(std::stoi(entry->path().filename()));
  return threads;
}

std::chrono::milliseconds user_time_of(int process, int thread) {
  return from_ticks(ticks_in(fmt::format("/proc/{}/task/{}/stat", process, thread))[0]);
}

// The line has the call's number, its six arguments, the stack pointer and the instruction pointer.
std::optional<BlockedCall> blocked_call_of(int process, int thread) {
  std::istringstream fields(read_small_file(fmt::format("/proc/{}/task/{}/syscall", process, thread)));
  BlockedCall call;
  fields >> call.number >> std::hex;
  for (int field = 0; field < 8; ++field) fields >> call.next_instruction;
  return fields ? std::optional(call) : std::nullopt;
}

Devices devices_of(int process) {
  const std::string maps = read_small_file(fmt::format("/proc/{}/maps", process));
  const auto has = [&](const char* name) { return maps.find(name) != std::string::npos; };
  return {has(" /dev/nvidia") || has(" /dev/kfd") || has(" /dev/dri/render"), has(":[io_uring]") || has(" /[aio]")};
}

bool cpu_timers_interrupt_calls() {
#ifdef __aarch64__
  constexpr const char* kFirstGood = "5.16";
#else
  constexpr const char* kFirstGood = "5.9";
#endif
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, kFirstGood) < 0;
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
  std::string processor = system.machine;
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) processor = line.substr(colon + 2);
  }
  return fmt::format("{}, {} cores, Linux {}", processor, sysconf(_SC_NPROCESSORS_ONLN), system.release);
}

}  // namespace causal::process
