// Joins this process to the launcher's session.
#pragma once

#include <cstdint>

#include "heap/segments.h"

namespace causal::heap {

// Once for each program; its forked children inherit the result. Null if there is no session, or it is out of reach.
shared::Session* join_session();

struct Claim {
  shared::ProcessHeap* heap = nullptr;  // Null if none could be had.
  std::uint64_t offset = 0;             // In the table file: not zero, and different in a forked child.
};

// Makes a ProcessHeap, describes this process in it, and tells the launcher.
Claim claim_process_heap(shared::Session& session);

// Copies as much as fits.
void copy_path(shared::Path& to, const char* from);

}  // namespace causal::heap
