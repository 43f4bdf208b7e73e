// Memory for our own tables, straight from the kernel, so that none of them is on the measured heap.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "heap/spin_lock.h"

namespace causal::heap {

// Ready when zeroed, and thread-safe. A forked child inherits none of what it hands out.
class PrivateMemory {
 public:
  // Zeroed, or null if the kernel has no more.
  template <typename T>
  T* take(std::size_t count = 1) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  template <typename T>
  void give_back(T* items, std::size_t count) {
    if (items != nullptr) give_back_bytes(items, count * sizeof(T));
  }

  std::int64_t size() const { return size_.load(std::memory_order_relaxed); }

 private:
  static constexpr unsigned kLargestPooledShift = 17;

  struct FreePiece {
    FreePiece* next;
  };

  // Pieces of one power of two.
  struct alignas(64) Pool {
    SpinLock lock;
    FreePiece* free;
    char* unused;
    char* end;
  };

  void* take_bytes(std::size_t size);
  void give_back_bytes(void* memory, std::size_t size);

  std::array<Pool, kLargestPooledShift + 1> pools_;
  std::atomic<std::int64_t> size_;
};

}  // namespace causal::heap
