// Opens the launcher's perf events. Ask perf::refusal first.
#pragma once

#include <linux/perf_event.h>

#include "base/files/descriptor.h"

namespace causal::perf {

// What an event watches. By default, the calling thread, on any processor.
struct Watched {
  int thread = 0;
  int cpu = -1;
  int cgroup = -1;  // A descriptor of its folder, which takes the place of the thread.
};

// Empty if it fails, with errno set.
Descriptor open_event(perf_event_attr attributes, const Watched& watched = {}, int leader = -1);

}  // namespace causal::perf
