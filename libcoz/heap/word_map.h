#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/private_memory.h"

namespace causal::heap {

// Folds `word` into a hash. Whole stacks and paths are told apart by their 64 bits alone.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  constexpr std::uint64_t kFactor = 0x9e3779b97f4a7c15;
  const std::uint64_t input = hash ^ word ^ 0x2d358dccaa6c78a5;
  // Written as one product, GCC 12 passes it through the stack.
  return input * kFactor ^ static_cast<std::uint64_t>(__uint128_t{input} * kFactor >> 64);
}

// From keys to values that are not zero. Empty when zeroed; not thread-safe.
class WordMap {
 public:
  // 0 if there is none.
  std::uint64_t find(std::uint64_t key) const { return entries_ != nullptr ? slot_for(key).value : 0; }

  // The key must be new. It is dropped if there is no memory for it.
  void insert(std::uint64_t key, std::uint64_t value, PrivateMemory& memory);

  void clear(PrivateMemory& memory);

 private:
  struct Entry {
    std::uint64_t key;
    std::uint64_t value;
  };

  Entry& slot_for(std::uint64_t key) const {
    for (std::size_t at = (key * 0x9e3779b97f4a7c15 >> 32) * capacity_ >> 32;; ++at) {
      Entry& entry = entries_[at & (capacity_ - 1)];
      if (entry.key == key || entry.value == 0) return entry;
    }
  }

  Entry* entries_;
  std::size_t capacity_;
  std::size_t count_;
};

}  // namespace causal::heap
