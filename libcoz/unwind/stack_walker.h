// Walks the calling thread's stack by .eh_frame, with no need for frame pointers.
// Safe in a signal handler: it never allocates, locks or makes a system call, and needs under 1 KB of stack.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>

namespace causal::unwind {

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;
  std::uintptr_t link = 0;  // The link register, where the processor has one.
};

// No stack memory outside these bounds is read. With `sp` outside them, as on a fibre, only the leaf is reported.
struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
};

struct Walk {
  std::size_t depth = 0;
  bool complete = false;  // The outermost frame was reached.
};

Registers interrupted_registers(const ucontext_t& context);

// The registers of the calling function, which must not return before the walk is made.
[[gnu::always_inline]] inline Registers current_registers();

// Stores the leaf's pc, then each caller's return address less one, so that every address is inside its instruction.
Walk walk_stack(Registers from, StackBounds bounds, std::uintptr_t* addresses, std::size_t capacity);

// Rules are cached by address. Call this after a library is unloaded.
void forget_cached_rules();

}  // namespace causal::unwind
