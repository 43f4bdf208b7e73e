// Reads the context switches of one thread from a perf ring. They tell of every kind of wait, inline futexes included.
#pragma once

#include <linux/perf_event.h>

#include "delay/time.h"
#include "runtime/sampling/perf_ring.h"

namespace causal::runtime {

class SwitchLog {
 public:
  struct Absence {
    Instant from;
    Instant until;
    bool preempted = false;
  };

  struct Loss {
    bool is_full = false;       // So the latest switches may be missing.
    std::uint64_t records = 0;  // That the kernel has owned to dropping, once there was room again.
  };

  SwitchLog() = default;
  // Records must end with their time and nothing else.
  explicit SwitchLog(const PerfRing& ring) : ring_(ring) {}

  perf_event_mmap_page* header() const { return ring_.header; }
  bool has_news() const { return ring_.header != nullptr && ring_.head() != tail_; }

  // The thread reads its own log, so each switch out already has its switch in, unless the ring was full.
  template <class Visitor>
  Loss drain(Visitor visit) {
    constexpr std::uint64_t kRecordSize = 16;
    const std::uint64_t head = ring_.head();
    Loss loss{head - tail_ + kRecordSize >= ring_.size};
    Absence absence;
    for (std::uint64_t at = tail_; head - at <= ring_.size && at != head;) {
      const auto record = __builtin_bit_cast(perf_event_header, ring_.word(at));
      if (record.size < 16 || record.size % 8 != 0 || record.size > head - at) break;
      if (record.type == PERF_RECORD_LOST) loss.records += ring_.word(at + 16);
      at += record.size;
      const Instant time{Duration(ring_.word(at - 8))};
      if (record.type == PERF_RECORD_SWITCH && (record.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
        absence = {time, time, (record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0};
        continue;
      }
      absence.until = time;
      if (record.type == PERF_RECORD_SWITCH && absence.from != Instant{} && absence.from <= time) visit(absence);
      absence = {};
    }
    tail_ = head;
    __atomic_store_n(&ring_.header->data_tail, head, __ATOMIC_RELEASE);
    return loss;
  }

 private:
  PerfRing ring_;
  std::uint64_t tail_ = 0;
};

}  // namespace causal::runtime
