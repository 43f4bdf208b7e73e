// What /proc says about other processes. A process that is gone gives empty answers.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace causal::proc {

struct Mapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t offset = 0;
  std::uint64_t inode = 0;
  bool executable = false;
  std::string name;  // A path, a word in brackets, or nothing.
};
// A line of /proc/PID/maps, or nothing if it is not one.
std::optional<Mapping> parse_mapping(const std::string& line);
std::vector<Mapping> mappings_of(int process);

// Whether the process has the memory file of this inode mapped.
bool maps_memory_file(int process, std::uint64_t inode);

// Its folder in /proc, or that of another of its threads if the first has exited.
std::string folder_of(int process);
std::vector<int> all_processes();
std::vector<int> descendants_of(int process);
// False once it has exited, even if its parent has not waited for it yet.
bool is_alive(int process);

std::string executable_of(int process);
std::vector<std::string> command_of(int process);

// The id by which a thread knows itself, which differs in a container.
int inner_id_of(int process, int thread);
// Counted as protocol::seccomp_filters() does.
int seccomp_filters_of(int process);

// The file of that name among the process's mappings, for a library whose recorded path leads nowhere.
std::string mapped_file_named(int process, const std::string& name);

// Its own and that of the children that it has waited for.
std::chrono::milliseconds cpu_time_of(int process);

std::vector<int> threads_of(int process);
std::chrono::milliseconds user_time_of(int process, int thread);

struct RunnableTime {
  std::chrono::nanoseconds ran{};
  std::chrono::nanoseconds queued{};  // It waited for a processor.
};
RunnableTime runnable_time_of(int process, int thread);

struct BlockedCall {
  long number = 0;
  std::uint64_t next_instruction = 0;
};
// The system call in which the thread is blocked just now, if any.
std::optional<BlockedCall> blocked_call_of(int process, int thread);

// What a process's mappings show of work that goes on while its threads are paused.
struct Devices {
  bool gpu = false;
  bool asynchronous_io = false;
};
Devices devices_of(int process);

}  // namespace causal::proc
