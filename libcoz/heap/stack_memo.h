// Recognises a call stack that the thread has walked before, several times faster than walking it again.
//
// A walk is decided by where it starts and by the words that it reads. Each read waits for the one before, but once
// their places are known, all can be read at once. So the memo keeps the places of recent walks from each depth, and
// what each set of words there turned out to be. Ready when zeroed; not thread-safe.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "heap/word_map.h"

namespace causal::heap {

class StackMemo {
 public:
  static constexpr std::size_t kMostSlots = 123;

  // What was remembered for the stack as it is now from `sp` up, or 0. The memo must have seen no stack that
  // has since been unmapped.
  [[gnu::always_inline]] std::uint64_t find(std::uintptr_t sp) const {
    for (const Shape& shape : sets_[set_of(sp)]) {
      if (shape.sp != sp) continue;
      const std::uint64_t print = fingerprint(shape);
      const Known& known = known_[print % known_.size()];
      if (known.print == print) [[likely]]
        return known.value;
    }
    return 0;
  }

  // `slots` are the addresses of the words that a walk from `sp` has just read. A stack that is too large is dropped.
  void remember(std::uintptr_t sp, std::span<const std::uintptr_t> slots, std::uint64_t value);

 private:
  static constexpr unsigned kSetBits = 7;

  struct Shape {
    std::uintptr_t sp;
    std::uint16_t count;
    std::array<std::uint16_t, kMostSlots> slots;  // In words from `sp`.
  };

  struct Known {
    std::uint64_t print;
    std::uint64_t value;
  };

  static std::size_t set_of(std::uintptr_t sp) { return sp * 0x9e3779b97f4a7c15 >> (64 - kSetBits); }

  static std::uint64_t fingerprint(const Shape& shape) {
    std::uint64_t print = mix(0, shape.sp);
    for (std::size_t i = 0; i < shape.count; ++i) {
      std::uintptr_t word = 0;
      std::memcpy(&word, reinterpret_cast<const std::uintptr_t*>(shape.sp) + shape.slots[i], sizeof word);
      print += mix(shape.slots[i] * 0xd1b54a32d192ed03, word);
    }
    return print;
  }

  std::array<std::array<Shape, 3>, 1U << kSetBits> sets_;  // The latest first.
  std::array<Known, 2048> known_;
};

}  // namespace causal::heap
