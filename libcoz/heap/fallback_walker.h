// libunwind, for the frames that our own walker cannot follow: those that are found through an unusual register or
// expression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "unwind/stack_walker.h"

namespace causal::heap {

// Call it once, from a constructor. It does nothing where libunwind is missing or cannot be kept from harm.
void load_fallback_walker();

// A child of a threaded process may have inherited the loader's lock, which libunwind takes, in a locked state.
void drop_fallback_walker();

// Walks the calling thread's own stack, as walk_stack does. Returns the depth, or 0 if it cannot be used.
std::size_t walk_with_fallback(unwind::StackBounds bounds, std::span<std::uintptr_t> addresses);

// The readable memory at and above `sp`, for a stack whose bounds nobody knows: a fibre's, or a signal stack.
unwind::StackBounds probe_stack_bounds(std::uintptr_t sp);

}  // namespace causal::heap
