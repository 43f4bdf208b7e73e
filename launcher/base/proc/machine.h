// What /proc says about this machine.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace causal::proc {

// kernel.perf_event_paranoid, if this kernel has it.
std::optional<int> perf_paranoia();

// As in "5.9". A distribution may have carried later features back to its kernel.
bool kernel_is_before(const char* version);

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

// The value in the first "NAME : VALUE" line of /proc/cpuinfo's text; empty if there is none.
std::string cpuinfo_field(const std::string& cpuinfo, std::string_view name);

// Times in /proc are in these ticks.
std::chrono::milliseconds from_ticks(long long ticks);

}  // namespace causal::proc
