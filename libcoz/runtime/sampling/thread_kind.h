// Tells kinds of thread apart, by their names or else by where they were made. Signal-safe.
#pragma once

#include "runtime/sampling/thread.h"

namespace causal::runtime {

// Call it as the process starts. Threads inherit this name, so one that still has it was given none.
void learn_usual_thread_name();

// Of the calling thread.
protocol::ThreadKind kind_of(const Thread& thread);

}  // namespace causal::runtime
