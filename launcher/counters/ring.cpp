#include "counters/ring.h"

#include <sys/mman.h>

#include <algorithm>
#include <ctime>

namespace causal::counters {

void set_sampling(perf_event_attr& attributes, std::uint64_t period, const SampleLayout& layout) {
  attributes.sample_period = period;
  attributes.sample_type = layout.sample_type();
  attributes.sample_regs_user = layout.register_mask;
  attributes.sample_stack_user = layout.stack_bytes;
  attributes.sample_id_all = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
}

void Ring::Unmap::operator()(perf_event_mmap_page* page) const { munmap(page, size); }

std::optional<Ring> Ring::map(const Descriptor& event, std::size_t pages, const SampleLayout& layout) {
  const std::size_t size = (pages + 1) * static_cast<std::size_t>(getpagesize());
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, event.number(), 0);
  if (memory == MAP_FAILED) return std::nullopt;
  return Ring(Pages(static_cast<perf_event_mmap_page*>(memory), Unmap{size}), layout);
}

void Ring::drain(std::vector<Record>& records) {
  const std::uint64_t head = __atomic_load_n(&pages_->data_head, __ATOMIC_ACQUIRE);
  const std::uint64_t size = pages_->data_size;
  const std::uint64_t length = std::min<std::uint64_t>(head - pages_->data_tail, size);
  const std::uint64_t start = pages_->data_tail % size;
  const std::uint64_t before_wrap = std::min(length, size - start);
  const auto* const data = reinterpret_cast<const std::uint8_t*>(pages_.get()) + pages_->data_offset;
  copy_.assign(data + start, data + start + before_wrap);
  copy_.insert(copy_.end(), data, data + (length - before_wrap));
  __atomic_store_n(&pages_->data_tail, head, __ATOMIC_RELEASE);
  if (const std::size_t malformed = parse_records(copy_, layout_, records)) records.push_back({{}, Lost{malformed}});
}

}  // namespace causal::counters
