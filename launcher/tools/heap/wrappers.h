// Finds the functions that only pass requests on to the allocator, such as xmalloc. Their callers are the sites.
#pragma once

#include <set>
#include <string>

#include "tools/heap/recording.h"

namespace causal::heap {

// operator new, and Rust's like of it.
bool is_allocating(const Frame& frame);

// By name. A wrapper has several callers, and either a name that says so, or block sizes that its callers choose.
std::set<std::string> find_wrappers(const Recording& recording);

}  // namespace causal::heap
