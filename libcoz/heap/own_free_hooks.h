#pragma once

namespace causal::heap {

// Finds the next definition of each function that own_free_hooks.cpp stands in front of.
void resolve_own_frees();

}  // namespace causal::heap
