// What /proc says about other processes and the machine. A process that is gone gives empty answers.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace causal::process {

// The whole of a small file, or nothing.
std::string read_small_file(const std::filesystem::path& path);

// kernel.perf_event_paranoid, if this kernel has it.
std::optional<int> perf_paranoia();

// Whether the process has the memory file of this inode mapped.
bool maps_memory_file(int process, std::uint64_t inode);

std::string executable_of(int process);

// The file of that name among the process's mappings, for a library whose recorded path leads nowhere.
std::string mapped_file_named(int process, const std::string& name);

// Its own and that of the children that it has waited for.
std::chrono::milliseconds cpu_time_of(int process);

std::vector<int> threads_of(int process);
std::chrono::milliseconds user_time_of(int process, int thread);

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

// Whether this kernel's CPU timers fire inside system calls, which they then end with EINTR.
bool cpu_timers_interrupt_calls();

// Since boot, summed over the processors that we may run on. Time taken by a hypervisor counts as busy.
struct ProcessorTime {
  std::chrono::milliseconds busy{};
  std::chrono::milliseconds stolen{};  // The part of `busy` in which a virtual machine's host ran something else.
  std::chrono::milliseconds idle{};
  std::chrono::milliseconds stalled{};  // Not summed: some thread waited for a processor. Zero where this is not kept.
  int processors = 0;
};
ProcessorTime processor_time();

// The processor, the number of cores and the kernel, for a person to read.
std::string describe_machine();

}  // namespace causal::process
