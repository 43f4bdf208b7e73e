#include "base/perf/event.h"

#include <sys/syscall.h>

namespace causal::perf {

Descriptor open_event(perf_event_attr attributes, const Watched& watched, int leader) {
  attributes.size = sizeof attributes;
  const bool in_cgroup = watched.cgroup >= 0;
  const unsigned long flags = PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
  return Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attributes,
                                             in_cgroup ? watched.cgroup : watched.thread, watched.cpu, leader, flags)));
}

}  // namespace causal::perf
