#pragma once

namespace causal::heap {

// Finds the definitions of operator new and operator delete that come after ours. Part of resolve_allocator().
// Returns operator new if it is the allocator's own, or else null.
void* resolve_operators();

}  // namespace causal::heap
