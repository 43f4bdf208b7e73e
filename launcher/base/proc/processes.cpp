#include "base/proc/processes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/machine.h"

namespace causal::proc {
namespace {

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

}  // namespace

std::optional<Mapping> parse_mapping(const std::string& line) {
  std::istringstream fields(line);
  Mapping mapping;
  char dash = 0;
  std::string permissions;
  std::string device;
  fields >> std::hex >> mapping.begin >> dash >> mapping.end >> permissions >> mapping.offset >> device;
  fields >> std::dec >> mapping.inode;
  if (!fields || dash != '-') return std::nullopt;
  std::getline(fields >> std::ws, mapping.name);
  mapping.executable = permissions.find('x') != std::string::npos;
  return mapping;
}

std::vector<Mapping> mappings_of(int process) {
  std::vector<Mapping> mappings;
  std::istringstream lines(read_small_file(live_folder(process) + "/maps"));
  for (std::string line; std::getline(lines, line);) {
    if (auto mapping = parse_mapping(line)) mappings.push_back(*std::move(mapping));
  }
  return mappings;
}

bool maps_memory_file(int process, std::uint64_t inode) {
  return std::ranges::any_of(mappings_of(process), [&](const Mapping& mapping) {
    return mapping.inode == inode && mapping.name.starts_with("/memfd:");
  });
}

std::string executable_of(int process) {
  std::error_code gone;
  return std::filesystem::read_symlink(live_folder(process) + "/exe", gone);
}

std::string mapped_file_named(int process, const std::string& name) {
  for (const Mapping& mapping : mappings_of(process)) {
    if (std::filesystem::path(mapping.name).filename().string().starts_with(name)) return mapping.name;
  }
  return "";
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
  const std::vector<Mapping> mappings = mappings_of(process);
  const auto has = [&](const char* start) {
    return std::ranges::any_of(mappings, [&](const Mapping& mapping) { return mapping.name.starts_with(start); });
  };
  return {has("/dev/nvidia") || has("/dev/kfd") || has("/dev/dri/render"),
          has("anon_inode:[io_uring]") || has("/[aio]")};
}

}  // namespace causal::proc
