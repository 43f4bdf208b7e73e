#pragma once

namespace causal::heap {

// Finds the definitions of operator new and operator delete that come after ours. Part of resolve_allocator().
void resolve_operators();

}  // namespace causal::heap
