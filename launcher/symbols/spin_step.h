// An instruction of the simple kinds that a waiting loop is made of, in terms that fit any processor.
#pragma once

#include <cstdint>
#include <optional>

#include "symbols/binary.h"

namespace causal::symbols {

// One bit for each of 32 registers, one for the flags, and the rest for slots on the stack.
using Locations = std::uint64_t;
inline constexpr Locations kFlags = Locations{1} << 32;

struct SpinStep {
  enum class Flow { kNext, kJump, kBranch };

  AddressRange range;
  Flow flow = Flow::kNext;
  FileAddress target{};
  Locations reads = 0;
  Locations writes = 0;
  Locations address_reads = 0;  // The registers that say where in memory.
  bool loads = false;
  bool stores = false;
  bool exchanges = false;  // Loads and stores at once, as a lock is taken.
  bool pauses = false;
  std::optional<std::int64_t> stack_slot;  // Unoptimised code keeps its temporaries there.
};

// Empty for any other instruction: a call, a multiplication, floating point and so on.
std::optional<SpinStep> x86_spin_step(const Binary& binary, FileAddress address);
std::optional<SpinStep> arm64_spin_step(const Binary& binary, FileAddress address);

// A `pause` and the instruction after it, where a sample taken during the pause lands, if `address` is either.
std::optional<AddressRange> x86_pause_at(Binary& binary, FileAddress address);

}  // namespace causal::symbols
