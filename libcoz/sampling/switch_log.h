// Reads the context switches of one thread from a perf ring. They tell of every kind of wait, inline futexes included.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>

#include "delay/time.h"

namespace causal::runtime {

class SwitchLog {
 public:
  struct Absence {
    Instant from;
    Instant until;
    bool preempted = false;
  };

  SwitchLog() = default;
  // `size`, a power of two, is that of the data. Records must end with their time and nothing else.
  SwitchLog(perf_event_mmap_page* header, const std::uint64_t* data, std::size_t size)
      : header_(header), data_(data), mask_(size - 1) {}

  perf_event_mmap_page* header() const { return header_; }
  bool has_news() const {
    return header_ != nullptr && __atomic_load_n(&header_->data_head, __ATOMIC_ACQUIRE) != tail_;
  }

  // The thread reads its own log, so each switch out already has its switch in, unless the ring was full.
  template <class Visitor>
  void drain(Visitor visit) {
    const std::uint64_t head = __atomic_load_n(&header_->data_head, __ATOMIC_ACQUIRE);
    Absence absence;
    for (std::uint64_t at = tail_; head - at <= mask_ + 1 && at != head;) {
      const auto record = __builtin_bit_cast(perf_event_header, word(at));
      if (record.size < 16 || record.size % 8 != 0 || record.size > head - at) break;
      at += record.size;
      const Instant time{Duration(word(at - 8))};
      if (record.type == PERF_RECORD_SWITCH && (record.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
        absence = {time, time, (record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0};
        continue;
      }
      absence.until = time;
      if (record.type == PERF_RECORD_SWITCH && absence.from != Instant{} && absence.from <= time) visit(absence);
      absence = {};
    }
    tail_ = head;
    __atomic_store_n(&header_->data_tail, head, __ATOMIC_RELEASE);
  }

 private:
  std::uint64_t word(std::uint64_t offset) const { return data_[(offset & mask_) / 8]; }

  perf_event_mmap_page* header_ = nullptr;
  const std::uint64_t* data_ = nullptr;
  std::uint64_t mask_ = 0;
  std::uint64_t tail_ = 0;
};

}  // namespace causal::runtime
