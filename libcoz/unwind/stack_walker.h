// Walks the calling thread's stack by .eh_frame, with no need for frame pointers. Where a table is missing or wrong, as
// in hand-written assembly, it reads the code instead: see return_path.h.
// Safe in a signal handler: it never allocates or locks, and needs under 3 KB of stack. Its one system call is an
// rt_sigprocmask that changes nothing, before it reads code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "unwind/processor.h"

namespace causal::unwind {

// No stack memory outside these bounds is read. With `sp` outside them, as on a fibre, only the leaf is reported.
struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
};

struct Walk {
  std::size_t depth = 0;
  bool complete = false;  // The outermost frame was reached.
};

// What to do where neither a table nor the code gives the caller. A frame pointer may not be one, so the frames after
// it are a guess. With kTrustFramePointer, code that was generated at run time is not read, since that cannot be
// cached.
enum class WithoutTables { kStop, kTrustFramePointer };

// The calling thread's own stack, even from a fibre or a signal stack; empty if it cannot be found.
// It allocates nothing and opens nothing, but may make system calls: ask once for each thread.
StackBounds current_stack_bounds();

// `from` is interrupted_registers(context), or current_registers() of a function that has not yet returned.
// Stores the leaf's pc, then each caller's return address less one, so that every address is inside its instruction.
Walk walk_stack(Registers from, StackBounds bounds, std::uintptr_t* addresses, std::size_t capacity,
                WithoutTables without_tables = WithoutTables::kStop);

// Stores the address of each word that decides a walk from `from` that has just been made. Returns their number, or 0
// unless the walk is complete and depends on nothing else: not on a signal's context, nor on a register's value.
// The first frame must be of a fixed size.
std::size_t find_deciding_slots(Registers from, StackBounds bounds, std::uintptr_t* slots, std::size_t capacity);

// Rules are cached by address. Call this after a library is unloaded.
void forget_cached_rules();

}  // namespace causal::unwind
