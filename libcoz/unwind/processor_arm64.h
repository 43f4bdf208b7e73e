#pragma once

#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "glibc/find_object.h"
#include "unwind/frame_rule.h"

namespace causal::unwind {

inline constexpr std::uint64_t kDwarfFp = 29;
inline constexpr std::uint64_t kDwarfSp = 31;
inline constexpr std::uint64_t kDwarfReturn = 30;
inline constexpr std::uint64_t kDwarfRegisters = 32;
inline constexpr std::int32_t kCallPushes = 0;  // Bytes.
inline constexpr std::size_t kLongestInstruction = 4;
inline constexpr std::array<std::size_t, 1> kCallSizes{4};
inline constexpr std::uintptr_t kRedZone = 0;
inline constexpr std::uintptr_t kSignalContextOffset = sizeof(siginfo_t);

// There is none: a frame record does not tell where the caller's stack pointer was.
inline constexpr FrameRule kFramePointerRule{};

inline Registers interrupted_registers(const ucontext_t& context) {
  const mcontext_t& machine = context.uc_mcontext;
  return {machine.pc, machine.sp, machine.regs[29], machine.regs[30], &context};
}

inline std::uintptr_t register_value(const ucontext_t& context, std::size_t dwarf_number) {
  return dwarf_number == kDwarfSp ? context.uc_mcontext.sp : context.uc_mcontext.regs[dwarf_number];
}

[[gnu::always_inline]] inline Registers current_registers() {
  Registers here;
  // Clobbering x30 makes the function save its return address, where the walk then finds it.
  asm volatile("mov %0, x29\n\tmov %1, sp\n\tadr %2, ." : "=r"(here.fp), "=r"(here.sp), "=r"(here.pc) : : "x30");
  return here;
}

// Removes a pointer authentication code. The instruction (xpaclri) does nothing on processors without them.
inline std::uintptr_t plain_return_address(std::uintptr_t address) {
  asm("mov x30, %0\n\thint 7\n\tmov %0, x30" : "+r"(address) : : "x30");
  return address;
}

// The vDSO's trampoline has no entry in .eh_frame. It is `mov x8, #139; svc #0`, and starts after `address`.
inline bool is_unmarked_signal_return(std::uintptr_t address) {
  auto* const code = reinterpret_cast<std::uint32_t*>(address + 1);
  const std::optional<glibc::Object> object = address % 4 == 3 ? glibc::find_object(code) : std::nullopt;
  return object && static_cast<const void*>(code + 2) <= object->end &&
         reinterpret_cast<std::uintptr_t>(object->start) == getauxval(AT_SYSINFO_EHDR) && code[0] == 0xd2801168 &&
         code[1] == 0xd4000001;
}

// Calls rt_sigprocmask with a request that it refuses. Returns the negated error, and leaves errno alone.
inline long offer_as_signal_mask(std::uintptr_t address) {
  long result = 0;
  asm volatile("mov x0, -1\n\tmov x1, %1\n\tmov x2, 0\n\tmov x3, 8\n\tmov x8, %2\n\tsvc 0\n\tmov %0, x0"
               : "=r"(result)
               : "r"(address), "i"(SYS_rt_sigprocmask)
               : "x0", "x1", "x2", "x3", "x8", "memory");
  return result;
}

}  // namespace causal::unwind
