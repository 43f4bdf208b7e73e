#include "counters/count.h"

#include <algorithm>

namespace causal::counters {

Reading across_core_kinds(std::span<const Reading> readings) {
  Reading sum;
  for (const Reading& reading : readings) {
    sum.value += reading.value;
    sum.running += reading.running;
    sum.enabled = std::max(sum.enabled, reading.enabled);
  }
  sum.running = std::min(sum.running, sum.enabled);
  return sum;
}

Count estimate(std::span<const Reading> places, bool partial) {
  double raw = 0;
  double scaled = 0;
  double enabled = 0;
  double enabled_where_counted = 0;
  double running = 0;
  for (const Reading& place : places) {
    enabled += static_cast<double>(place.enabled);
    if (place.running == 0) continue;
    const auto value = static_cast<double>(place.value);
    raw += value;
    scaled += value * static_cast<double>(place.enabled) / static_cast<double>(place.running);
    enabled_where_counted += static_cast<double>(place.enabled);
    running += static_cast<double>(place.running);
  }
  if (enabled == 0) return {.value = 0};
  if (running == 0) {
    return {.running = 0,
            .reason = partial ? "the target ran only on cores that lack the event"
                              : "the kernel never scheduled it; other events held the counters"};
  }
  const double share = std::min(running / enabled, 1.0);
  if (partial || share >= kWholeShare) return {.value = raw, .running = share};
  return {.value = scaled * enabled / enabled_where_counted, .running = share, .scaled = true};
}

}  // namespace causal::counters
