#include "heap/word_map.h"

#include <algorithm>
#include <span>

namespace causal::heap {

void WordMap::insert(std::uint64_t key, std::uint64_t value, PrivateMemory& memory) {
  if (count_ * 2 >= capacity_) {
    const std::size_t capacity = std::max<std::size_t>(capacity_ * 2, 32);
    auto* const larger = memory.take<Entry>(capacity);
    if (larger == nullptr) return;
    const std::span old(entries_, capacity_);
    entries_ = larger;
    capacity_ = capacity;
    for (const Entry& entry : old) {
      if (entry.value != 0) slot_for(entry.key) = entry;
    }
    memory.give_back(old.data(), old.size());
  }
  slot_for(key) = {key, value};
  ++count_;
}

void WordMap::clear(PrivateMemory& memory) {
  memory.give_back(entries_, capacity_);
  *this = {};
}

}  // namespace causal::heap
