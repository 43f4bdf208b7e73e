#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "unwind/frame_rule.h"

namespace causal::unwind {

inline constexpr std::uint64_t kDwarfFp = 6;
inline constexpr std::uint64_t kDwarfSp = 7;
inline constexpr std::uintptr_t kRedZone = 128;
inline constexpr std::uintptr_t kSignalContextOffset = 0;  // From the stack pointer that a handler returns with.

// The frame of `push %rbp; mov %rsp, %rbp`.
inline constexpr FrameRule kFramePointerRule{FrameRule::kFromFp, 16, -2, -1};

inline Registers interrupted_registers(const ucontext_t& context) {
  const auto value = [&](int index) { return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[index]); };
  return {value(REG_RIP), value(REG_RSP), value(REG_RBP), 0};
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

// lld and mold describe no PLT. `pc` is being executed, so the rest of its 16-byte entry can be read.
inline FrameRule rule_for_undescribed_leaf(std::uintptr_t pc) {
  const auto starts_with = [pc](const char* code) {
    const std::size_t size = std::strlen(code);
    return pc % 16 + size <= 16 && std::memcmp(reinterpret_cast<const void*>(pc), code, size) == 0;
  };
  const bool at_entry = starts_with("\xff\x25") || starts_with("\xf2\xff\x25") || starts_with("\xf3\x0f\x1e\xfa");
  return at_entry ? FrameRule{.kind = FrameRule::kFromSp, .cfa_offset = 8, .return_slot = -1}
                  : FrameRule{.kind = FrameRule::kUndescribed};
}

}  // namespace causal::unwind
