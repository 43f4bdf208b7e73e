// The records of a perf ring buffer, and their parser. It trusts no length that it reads.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace causal::counters {

// An address in a running process.
enum class Address : std::uint64_t {};
constexpr std::uint64_t raw(Address address) { return static_cast<std::uint64_t>(address); }

enum class Mode { kUser, kKernel, kGuestUser, kGuestKernel, kOther };
const char* mode_name(Mode mode);

struct Sample {
  pid_t process = 0;
  pid_t thread = 0;
  int cpu = 0;
  Mode mode = Mode::kUser;
  Address code{};
  Address data{};
  std::vector<Address> user_chain;  // Innermost first.
  std::vector<Address> kernel_chain;
  std::vector<std::uint64_t> registers;   // In the order of the mask's bits; empty unless the thread is 64-bit.
  std::vector<std::uint64_t> stack;       // From the stack pointer up.
  std::chrono::nanoseconds since_last{};  // Since the last record on its CPU, or 0 if there was none. Set by Sampler.
};

struct Mapping {
  Address begin{};
  Address end{};
  std::uint64_t offset = 0;
  bool executable = false;
  std::string name;  // A path, a name in brackets, or empty for anonymous memory.
};

struct Mapped {
  pid_t process = 0;
  Mapping mapping;
};
struct Forked {
  pid_t process = 0;
  pid_t parent = 0;  // The same, for a new thread.
};
struct Executed {
  pid_t process = 0;
};
struct Exited {
  pid_t process = 0;
};
struct Lost {
  std::uint64_t records = 0;
};
struct Throttled {};
struct Switched {};

struct Record {
  std::chrono::nanoseconds time{};  // On the monotonic clock.
  std::variant<Sample, Mapped, Forked, Executed, Exited, Lost, Throttled, Switched> body;
  int cpu = 0;
};

// The optional parts of a sample.
struct SampleLayout {
  bool chains = false;
  std::uint64_t register_mask = 0;
  std::uint32_t stack_bytes = 0;

  std::uint64_t sample_type() const;
};

// Appends the records in `bytes`. Kinds that are of no use are skipped; returns how many were malformed.
std::size_t parse_records(std::span<const std::uint8_t> bytes, const SampleLayout& layout,
                          std::vector<Record>& records);

}  // namespace causal::counters
