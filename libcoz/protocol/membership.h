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
  return std::ranges::any_of(orders.known_spin_loops(),
                             [&](const CodeRange& loop) { return loop.begin <= address && address < loop.end; });
}

enum class StackKind { kOutOfScope, kInScope, kSpinning };

// A sample belongs to its innermost frame in scope, its owner. It counts for the frames in scope beyond that only where
// a target includes its callees. A thread that spins below its owner is waiting, and counts for nothing.
// Calls `count(frames, is_owner)` for each frame that the sample may count for, with that frame and then its callers.
template <class Count>
StackKind count_frames(const Orders& orders, std::span<const CodeAddress> frames, Count count) {
  StackKind kind = StackKind::kOutOfScope;
  for (; !frames.empty(); frames = frames.subspan(1)) {
    if (kind == StackKind::kOutOfScope && is_spin_loop(orders, frames.front())) return StackKind::kSpinning;
    if (!is_in_scope(orders, frames.front())) continue;
    count(frames, kind == StackKind::kOutOfScope);
    kind = StackKind::kInScope;
  }
  return kind;
}

// A target that is no code has ranges too, of one made-up address for each wait, thread or binary that it stands for.
inline CodeRange range_of(const Sample& sample, Match match) {
  const std::uint64_t key = match == Match::kWait      ? static_cast<std::uint64_t>(sample.wait)
                            : match == Match::kThread  ? sample.thread_kind.key / 2
                            : match == Match::kProcess ? static_cast<std::uint64_t>(sample.program)
                                                       : static_cast<std::uint64_t>(sample.binary);
  return {CodeAddress{key}, CodeAddress{key + 1}};
}

inline bool holds(std::span<const CodeRange> ranges, CodeAddress address) {
  const auto range = std::upper_bound(ranges.begin(), ranges.end(), address,
                                      [](CodeAddress a, const CodeRange& r) { return a < r.end; });
  return range != ranges.end() && range->begin <= address;
}

inline bool passes_through(std::span<const CodeRange> caller, std::span<const CodeAddress> frames) {
  return std::any_of(frames.begin(), frames.end(), [&](CodeAddress address) { return holds(caller, address); });
}

// A sample that is in several of the slice's targets counts for the first of them.
inline delay::Hit hit_of(const Orders& orders, const Sample& sample) {
  const Slice& slice = orders.current_slice();
  const std::span targets(slice.targets, std::min<std::size_t>(slice.target_count, Slice::kMostTargets));
  const Target* first = nullptr;
  const auto take = [&](const Target& target, CodeAddress address, std::span<const CodeAddress> frames) {
    if ((first == nullptr || &target < first) && holds(slice[target.ranges], address) &&
        (!target.needs_caller || passes_through(slice[target.caller], frames)))
      first = &target;
  };
  const StackKind kind = count_frames(orders, sample.stack(), [&](std::span<const CodeAddress> frames, bool is_owner) {
    for (const Target& target : targets) {
      if (target.match == Match::kAnyFrame || (is_owner && target.match == Match::kOwner))
        take(target, frames.front(), frames);
    }
  });
  if (kind == StackKind::kSpinning) return {0, true};
  for (const Target& target : targets) {
    if (target.match >= Match::kWait) take(target, range_of(sample, target.match).begin, sample.stack());
  }
  return {first != nullptr && first->speedup != 0 ? first->speedup / slice.terms.speedup : 0};
}

}  // namespace causal::protocol
