#pragma once

#include <sys/syscall.h>
#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "unwind/frame_rule.h"

namespace causal::unwind {

inline constexpr std::uint64_t kDwarfFp = 6;
inline constexpr std::uint64_t kDwarfSp = 7;
inline constexpr std::uint64_t kDwarfReturn = 16;
inline constexpr std::uint64_t kDwarfRegisters = 17;
inline constexpr std::int32_t kCallPushes = 8;  // Bytes.
inline constexpr std::size_t kLongestInstruction = 15;
inline constexpr std::array<std::size_t, 6> kCallSizes{5, 2, 3, 6, 4, 7};  // Without prefixes, the commonest first.
inline constexpr std::uintptr_t kRedZone = 128;
inline constexpr std::uintptr_t kSignalContextOffset = 0;  // From the stack pointer that a handler returns with.

// The frame of `push %rbp; mov %rsp, %rbp`.
inline constexpr FrameRule kFramePointerRule{FrameRule::kFromFp, 16, -2, -1};

inline Registers interrupted_registers(const ucontext_t& context) {
  const auto value = [&](int index) { return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[index]); };
  return {value(REG_RIP), value(REG_RSP), value(REG_RBP), 0, &context};
}

inline std::uintptr_t register_value(const ucontext_t& context, std::size_t dwarf_number) {
  static constexpr std::array<std::uint8_t, kDwarfRegisters> kPlaces{
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[kPlaces[dwarf_number]]);
}

[[gnu::always_inline]] inline Registers current_registers() {
  Registers here;
  // rbp is read first, since it may itself be chosen to hold a result.
  asm volatile("mov %%rbp, %0\n\tmov %%rsp, %1\n\tlea 0(%%rip), %2" : "=r"(here.fp), "=r"(here.sp), "=r"(here.pc));
  return here;
}

inline std::uintptr_t plain_return_address(std::uintptr_t address) { return address; }

// glibc's trampoline is marked in .eh_frame.
inline bool is_unmarked_signal_return(std::uintptr_t /*address*/) { return false; }

// Calls rt_sigprocmask with a request that it refuses. Returns the negated error, and leaves errno alone.
inline long offer_as_signal_mask(std::uintptr_t address) {
  long result = SYS_rt_sigprocmask;
  asm volatile("mov $8, %%r10d\n\tsyscall"
               : "+a"(result)
               : "D"(-1L), "S"(address), "d"(0L)
               : "rcx", "r10", "r11", "memory");
  return result;
}

}  // namespace causal::unwind
