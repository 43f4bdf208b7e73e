// What /proc says about other processes and the machine. A process that is gone gives empty answers.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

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

struct Usage {
  std::chrono::milliseconds cpu{};  // Its own and that of the children that it has waited for.
  int threads = 0;
};
Usage usage_of(int process);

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
