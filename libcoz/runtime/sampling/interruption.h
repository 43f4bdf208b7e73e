// What a thread does when a sample interrupts the program's own code. Signal-safe.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

// Takes the sample, pays what is owed, and renews the perf events if that is due. `is_tick` says that the signal came
// from the CPU timer. True if all that took long enough for further samples to have come due.
bool on_sample(Guard& guard, bool is_tick, const ucontext_t& context);

}  // namespace causal::runtime
