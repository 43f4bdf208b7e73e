// The locked instructions of x86-64 code, and the memory that they touch. It needs no running program.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "counters/records.h"

namespace causal::split_lock {

// The sixteen general registers, in perf's numbering: ax, bx, cx, dx, si, di, bp, sp, then r8 to r15.
inline constexpr std::uint64_t kRegisterMask = 0xff00ff;
inline constexpr std::size_t kRegisters = 16;
inline constexpr std::uint64_t kLineBytes = 64;

struct LockedAccess {
  std::string instruction;  // As in "lock add".
  std::uint8_t length = 0;
  std::uint8_t size = 0;  // Of the operand, in bytes.

  // Places among the sampled registers.
  std::optional<std::size_t> base, index, bit_offset;
  std::uint8_t scale = 0;
  std::int64_t displacement = 0;
  bool relative = false;   // To the instruction's end.
  bool narrow = false;     // The address has 32 bits.
  bool segmented = false;  // By FS or GS, whose bases samples lack.

  bool overwrites_address = false;        // The registers after it no longer say where it went.
  bool end_is_reached_otherwise = false;  // A thread that is at its end may not have run it.

  // `code` is where the instruction is in the process.
  std::optional<counters::Address> target(counters::Address code, std::span<const std::uint64_t> registers) const;
  bool splits(counters::Address address) const { return raw(address) % kLineBytes + size > kLineBytes; }
};

// By offset. `function` must begin with an instruction: x86 cannot be decoded backwards.
std::map<std::uint64_t, LockedAccess> locked_accesses(std::span<const std::uint8_t> function);

}  // namespace causal::split_lock
