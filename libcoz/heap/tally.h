// Both sides of the rule by which a Tally keeps its past.
#pragma once

#include <atomic>

#include "heap/segments.h"

namespace causal::heap::shared {

// The owning thread calls this before each change to `tally.now`.
inline void preserve(Tally& tally, std::int64_t peak, std::uint32_t cut) {
  if (tally.peak_seen.load(std::memory_order_relaxed) != peak) {
    tally.at_peak = tally.now;
    tally.peak_seen.store(peak, std::memory_order_release);
    std::atomic_thread_fence(std::memory_order_release);
  }
  if (tally.cut_seen.load(std::memory_order_relaxed) != cut) [[unlikely]] {
    tally.at_cut = tally.now;
    tally.cut_seen.store(cut, std::memory_order_release);
    std::atomic_thread_fence(std::memory_order_release);
  }
}

// The sums as they were when `moment` began, although the thread may be changing them.
template <typename Moment>
Sums sums_at(Moment moment, const std::atomic<Moment>& seen, const Sums& saved, const Sums& now) {
  const Sums current = now;
  std::atomic_thread_fence(std::memory_order_acquire);
  return seen.load(std::memory_order_acquire) == moment ? saved : current;
}

inline Sums sums_at_peak(const Tally& tally, std::int64_t peak) {
  return sums_at(peak, tally.peak_seen, tally.at_peak, tally.now);
}

inline Sums sums_at_cut(const Tally& tally, std::uint32_t cut) {
  return sums_at(cut, tally.cut_seen, tally.at_cut, tally.now);
}

}  // namespace causal::heap::shared
