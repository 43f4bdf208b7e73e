// Records visits to progress points on the virtual clock.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

// `thread` has caught up, or is null if it is not sampled. `id` is the program's name for a request, or zero.
void record_visit(Thread* thread, Instant time, protocol::Point& point, bool begins, std::uint64_t id);

// From the signal handler. The trap's own cost is taken off the virtual clock.
void visit_breakpoint(Guard& guard, const protocol::Breakpoint& breakpoint);

// For a trap that interrupted the runtime: the visit counts, but cannot be timed.
void count_breakpoint(const protocol::Breakpoint& breakpoint);

// Where breakpoints do not signal: takes their visits since the last call to have happened now.
void collect_breakpoint_counts(Thread& thread);

}  // namespace causal::runtime
