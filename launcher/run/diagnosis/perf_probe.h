// Measures what the kernel's perf events cost here. They must be allowed: see process/perf_access.h.
#pragma once

#include <chrono>
#include <optional>

#include "base/files/descriptor.h"

namespace causal::diagnosis {

// The first event on a machine takes the kernel some 10 ms to prepare for. While this lives, no other does.
class PerfWarmer {
 public:
  PerfWarmer();

 private:
  Descriptor descriptor_;
};

// The time that one sample and its signal take, measured on ourselves in about 2 ms. Nothing if none arrives.
std::optional<std::chrono::nanoseconds> sample_cost();

// The time that one trap and its signal take, measured on ourselves. Nothing if hardware breakpoints do not work.
std::optional<std::chrono::nanoseconds> breakpoint_cost();

}  // namespace causal::diagnosis
