// Waits in system calls that no wrapper sees, such as liburing's and those inside stdio. Signal-safe.
//
// The switch log tells a thread that it blocked, but not where. It asks the launcher, which looks at it through /proc
// until it catches it in such a call, and names the instruction after it. The thread sets a breakpoint there, and from
// then on the wait is accounted for when it ends, as a wrapped call's is.
#pragma once

#include "runtime/sampling/thread.h"

namespace causal::runtime {

// The thread has blocked for this long outside any wrapped call.
void note_inline_wait(Thread& thread, Duration length);

// The launcher has named a place that the thread has not considered yet.
bool wants_wait_breakpoints(const Thread& thread);

// A signal has found the thread at `site`, just after its system call.
void end_inline_wait(Thread& thread, PerfEvents::WaitSite& site, const ucontext_t& context);

}  // namespace causal::runtime
