// Serves what the loader allocates on our behalf, which is not the program's.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "heap/this_thread.h"

namespace causal::heap {

// Its blocks start as zeros and are never reused.
class ScratchPool {
 public:
  // While one exists, this thread allocates from the pool. It leaves no trace in errno or dlerror.
  class Use {
   public:
    Use() = default;
    ~Use() {
      while (dlerror() != nullptr) {
      }
      this_thread.gap = gap_;
      errno = errno_;
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    Doing doing_{Activity::kSettingUp};
    std::uint64_t gap_ = std::exchange(this_thread.gap, 0);
    int errno_ = errno;
  };

  static void* allocate(std::size_t size) {
    if (size >= kCells * sizeof(Cell)) return nullptr;
    const std::size_t count = 2 + size / sizeof(Cell);
    const std::size_t first = used_.fetch_add(count);
    if (first + count > kCells) return nullptr;
    cells_[first].size_of_next = size;
    return &cells_[first + 1];
  }

  static bool holds(const void* block) {
    return reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(cells_) < sizeof cells_;
  }

  static std::size_t size_of(const void* block) { return static_cast<const Cell*>(block)[-1].size_of_next; }

 private:
  struct alignas(std::max_align_t) Cell {
    std::size_t size_of_next;
  };

  static constexpr std::size_t kCells = 1 << 14;
  static inline constinit Cell cells_[kCells]{};
  static inline std::atomic<std::size_t> used_;
};

}  // namespace causal::heap
