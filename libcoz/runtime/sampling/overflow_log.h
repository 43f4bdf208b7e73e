// Reads from the sampler's ring how long a sample took to arrive.
//
// The program stands still from when the timer is due until the handler runs. That is a few microseconds on most
// machines. In a virtual machine within another it is 30 to 150, and changes with the host's load.
#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <optional>

#include "delay/time.h"
#include "runtime/sampling/perf_ring.h"

namespace causal::runtime {

class OverflowLog {
 public:
  static constexpr std::uint64_t kSampleType = PERF_SAMPLE_TIME | PERF_SAMPLE_READ;

  OverflowLog() = default;
  // The ring must be mapped read-only, so that the kernel overwrites it.
  OverflowLog(const PerfRing& ring, Duration period) : ring_(ring), period_(period) {}

  // Of the newest sample, if the thread has been on the CPU ever since its interrupt.
  std::optional<Duration> lateness(Instant on_cpu_since, Instant now) const {
    const std::uint64_t head = ring_.header != nullptr ? ring_.head() : 0;
    if (head < kRecordSize) return std::nullopt;
    const auto record = __builtin_bit_cast(perf_event_header, ring_.word(head - kRecordSize));
    const Instant interrupt{Duration(ring_.word(head - 16))};
    if (record.type != PERF_RECORD_SAMPLE || record.size != kRecordSize || interrupt < on_cpu_since)
      return std::nullopt;
    const Duration delivery = now - interrupt;
    if (delivery < 0ns || delivery > period_ / 2) return std::nullopt;
    // The count tells how long the interrupt was overdue, but gains on the timer at each context switch. An interrupt
    // takes about half as long to come as its signal does.
    const Duration overdue(ring_.word(head - 8) % static_cast<std::uint64_t>(period_.count()));
    return std::min(overdue, delivery / 2) + delivery;
  }

 private:
  static constexpr std::uint64_t kRecordSize = 24;

  PerfRing ring_;
  Duration period_{};
};

}  // namespace causal::runtime
