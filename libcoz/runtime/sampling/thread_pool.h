// Memory for each thread's state and signal stack. It is mapped in chunks, reused, and never given back.
#pragma once

#include "runtime/sampling/thread.h"

namespace causal::runtime {

// Lock-free. Null when there is no more room.
Thread* acquire_thread();
void release_thread(Thread& thread);

// Sets the alarm of each dormant thread.
void rouse_threads();

// In a forked child, where only `survivor` (which may be null) is left.
void release_other_threads(const Thread* survivor);

}  // namespace causal::runtime
