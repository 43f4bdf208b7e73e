#include "base/proc/processes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "base/files/small_file.h"
#include "base/proc/machine.h"

namespace causal::proc {
namespace {

std::vector<int> numbers_in(const std::string& folder) {
  std::vector<int> numbers;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone), end; !gone && entry != end; entry.increment(gone)) {
    if (const long number = std::strtol(entry->path().filename().c_str(), nullptr, 10); number > 0)
      numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

// The last number of a line of a status file, or zero.
int last_number_of(const std::string& status, const std::string& field) {
  const std::size_t start = status.find('\n' + field + ':');
  if (start == std::string::npos) return 0;
  const std::size_t tab = status.rfind('\t', status.find('\n', start + 1));
  return static_cast<int>(std::strtol(status.c_str() + tab + 1, nullptr, 10));
}

std::string status_of(int process) { return read_small_file(fmt::format("/proc/{}/status", process)); }

}  // namespace

// A process whose first thread has exited has no memory of its own in /proc, but its other threads do.
std::string folder_of(int process) {
  std::error_code gone;
  std::string folder = fmt::format("/proc/{}", process);
  if (!std::filesystem::read_symlink(folder + "/exe", gone).empty()) return folder;
  for (const int thread : gone == std::errc::permission_denied ? std::vector<int>() : threads_of(process)) {
    if (thread != process) return fmt::format("{}/task/{}", folder, thread);
  }
  return folder;
}

std::vector<int> all_processes() { return numbers_in("/proc"); }

std::vector<int> descendants_of(int process) {
  std::multimap<int, int> children;
  for (const int id : all_processes()) children.emplace(last_number_of(status_of(id), "PPid"), id);
  std::vector<int> found{process};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (const auto child = children.extract(found[next])) found.push_back(child.mapped());
  }
  return {found.begin() + 1, found.end()};
}

bool is_alive(int process) {
  const std::string status = status_of(process);
  return !status.empty() && (status.find("\nState:\tZ") == std::string::npos || last_number_of(status, "Threads") > 1);
}

std::vector<std::string> command_of(int process) {
  std::vector<std::string> words;
  std::istringstream text(read_small_file(folder_of(process) + "/cmdline"));
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  return words;
}

int inner_id_of(int process, int thread) {
  const int id = last_number_of(read_small_file(fmt::format("/proc/{}/task/{}/status", process, thread)), "NSpid");
  return id != 0 ? id : thread;
}

int seccomp_filters_of(int process) {
  const std::string status = status_of(process);
  return last_number_of(status, "Seccomp") == 0 ? 0 : std::max(last_number_of(status, "Seccomp_filters"), 1);
}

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
  std::istringstream lines(read_small_file(folder_of(process) + "/maps"));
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
  return std::filesystem::read_symlink(folder_of(process) + "/exe", gone);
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

std::vector<int> threads_of(int process) { return numbers_in(fmt::format("/proc/{}/task", process)); }

RunnableTime runnable_time_of(int process, int thread) {
  std::int64_t ran = 0;
  std::int64_t waited = 0;
  std::istringstream(read_small_file(fmt::format("/proc/{}/task/{}/schedstat", process, thread))) >> ran >> waited;
  return {std::chrono::nanoseconds(ran), std::chrono::nanoseconds(waited)};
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
