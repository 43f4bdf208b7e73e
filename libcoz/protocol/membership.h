// Which targets a sample counts for. The runtime and the launcher both ask here, so they cannot disagree.
#pragma once

#include <span>

#include "protocol/layout.h"

namespace causal::protocol {

inline bool is_in_scope(const Orders& orders, CodeAddress address) {
  if (module_of(address) >= kUnknownModule) return false;
  const ScopeMap& map = orders.scope_maps[static_cast<std::size_t>(module_of(address))];
  const std::uint64_t length = map.length.load(std::memory_order_acquire);
  const std::uint64_t bit = file_address_of(address) - map.first_address;
  const std::uint64_t word = map.first_word + bit / 64;
  return bit < length && word < Orders::kScopeWords && (orders.scope_bits[word].get() >> bit % 64 & 1) != 0;
}

inline bool is_spin_loop(const Orders& orders, CodeAddress address) {
  return std::any_of(orders.spin_loops, orders.spin_loops + orders.spin_loop_count.load(std::memory_order_acquire),
                     [&](const CodeRange& loop) { return loop.begin <= address && address < loop.end; });
}

enum class StackKind { kOutOfScope, kInScope, kSpinning };

// A sample belongs to its innermost frame in scope, its owner. It counts for the frames in scope beyond that only where
// a target includes its callees. A thread that spins below its owner is waiting, and counts for nothing.
// Calls `count(address, is_owner)` for each frame that the sample may count for. `frames` are innermost first.
template <class Count>
StackKind count_frames(const Orders& orders, std::span<const CodeAddress> frames, Count count) {
  StackKind kind = StackKind::kOutOfScope;
  for (const CodeAddress address : frames) {
    if (kind == StackKind::kOutOfScope && is_spin_loop(orders, address)) return StackKind::kSpinning;
    if (!is_in_scope(orders, address)) continue;
    count(address, kind == StackKind::kOutOfScope);
    kind = StackKind::kInScope;
  }
  return kind;
}

inline bool holds(const Slice& slice, const Target& target, CodeAddress address) {
  const CodeRange* end = slice.ranges + target.end_range;
  const CodeRange* range = std::upper_bound(slice.ranges + target.first_range, end, address,
                                            [](CodeAddress a, const CodeRange& r) { return a < r.end; });
  return range != end && range->begin <= address;
}

// A sample that is in several of the slice's targets takes the largest of their speedups.
inline delay::Hit hit_of(const Orders& orders, std::span<const CodeAddress> frames, WaitClass wait) {
  const Slice& slice = orders.current_slice();
  double speedup = 0;
  const auto take = [&](auto counts_for) {
    for (const Target& target : std::span(slice.targets, slice.target_count)) {
      if (target.speedup > speedup && counts_for(target)) speedup = target.speedup;
    }
  };
  take([&](const Target& target) { return wait != WaitClass::kNone && target.wait == wait; });
  const StackKind kind = count_frames(orders, frames, [&](CodeAddress address, bool is_owner) {
    take([&](const Target& target) { return (is_owner || target.with_callees) && holds(slice, target, address); });
  });
  return speedup > 0 ? delay::Hit{speedup / slice.terms.speedup} : delay::Hit{0, kind == StackKind::kSpinning};
}

}  // namespace causal::protocol
