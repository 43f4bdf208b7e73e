#include "heap/stack_memo.h"

#include <algorithm>

namespace causal::heap {

void StackMemo::remember(std::uintptr_t sp, std::span<const std::uintptr_t> slots, std::uint64_t value) {
  if (slots.empty() || slots.size() > kMostSlots) return;
  Shape shape{sp, static_cast<std::uint16_t>(slots.size()), {}};
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const std::uintptr_t offset = slots[i] - sp;
    if (offset % sizeof sp != 0 || offset / sizeof sp > UINT16_MAX) return;
    shape.slots[i] = static_cast<std::uint16_t>(offset / sizeof sp);
  }
  auto& set = sets_[set_of(sp)];
  const auto is_same = [&](const Shape& other) { return other.sp == sp && other.slots == shape.slots; };
  if (std::none_of(set.begin(), set.end(), is_same)) {
    std::copy_backward(set.begin(), set.end() - 1, set.end());
    set.front() = shape;
  }
  const std::uint64_t print = fingerprint(shape);
  known_[print % known_.size()] = {print, value};
}

}  // namespace causal::heap
