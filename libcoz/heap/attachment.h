// Joins this process to the launcher's session.
#pragma once

#include "heap/segments.h"

namespace causal::heap {

struct Claim {
  shared::ProcessHeap* heap = nullptr;  // Null if none could be had.
  int segment = 0;                      // Not zero, and different in a forked child.
};

// Takes a ProcessHeap and describes this process in it. The launcher knows that the process has ended, or has
// become another program, when the kernel detaches it.
Claim claim_process_heap(shared::Session& session);

// Copies as much as fits.
void copy_path(shared::Path& to, const char* from);

}  // namespace causal::heap
