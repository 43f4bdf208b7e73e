// A perf event's ring of records, as the thread that it belongs to reads it.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>

namespace causal::runtime {

struct PerfRing {
  perf_event_mmap_page* header = nullptr;
  const std::uint64_t* data = nullptr;
  std::size_t size = 0;  // Of the data; a power of two.

  // The offset past the newest record. Offsets only grow.
  std::uint64_t head() const { return __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE); }
  std::uint64_t word(std::uint64_t offset) const { return data[(offset & (size - 1)) / 8]; }
};

}  // namespace causal::runtime
