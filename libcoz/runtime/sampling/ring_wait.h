// A tick's signal is sent as its thread leaves the kernel, and so interrupts no system call, with one exception:
// io_uring_enter() does such pending work itself before it waits, and then fails with EINTR. Signal-safe.
#pragma once

#include <ucontext.h>

namespace causal::runtime {

// If nothing but this tick has ended such a wait, makes the thread wait again, and returns true.
bool resume_ring_wait(ucontext_t& context);

}  // namespace causal::runtime
