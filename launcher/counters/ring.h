// The ring buffer of one sampling event.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/files/descriptor.h"
#include "counters/records.h"

namespace causal::counters {

// Makes `attributes` sample every `period` events, in the form that parse_records reads.
void set_sampling(perf_event_attr& attributes, std::uint64_t period, const SampleLayout& layout);

class Ring {
 public:
  // `pages` is a power of two. Nothing if the kernel will not lock that much memory.
  static std::optional<Ring> map(const Descriptor& event, std::size_t pages, const SampleLayout& layout);

  // Appends what has arrived. A record that cannot be read appears as Lost.
  void drain(std::vector<Record>& records);

 private:
  struct Unmap {
    std::size_t size;
    void operator()(perf_event_mmap_page* page) const;
  };
  using Pages = std::unique_ptr<perf_event_mmap_page, Unmap>;

  Ring(Pages pages, const SampleLayout& layout) : pages_(std::move(pages)), layout_(layout) {}

  Pages pages_;
  SampleLayout layout_;
  std::vector<std::uint8_t> copy_;
};

}  // namespace causal::counters
