// The live blocks, by address.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "heap/private_memory.h"
#include "heap/segments.h"

namespace causal::heap {

struct Block {
  std::uint64_t size;
  std::uint32_t slack;  // Usable bytes beyond those requested.
  shared::StackId stack;
};

// Each 64 KB of address space has a small hash table and a lock of its own. Neighbouring blocks therefore share cache
// lines, threads in different arenas never meet, and no growth rehashes more than one region. Empty when zeroed.
class BlockTable {
 public:
  struct Insertion {
    bool stored = false;
    std::optional<Block> replaced;  // It was released by some way that is not hooked.
  };

  Insertion insert(std::uintptr_t address, Block block, PrivateMemory& memory);
  std::optional<Block> remove(std::uintptr_t address);

  // Takes no lock. Never false for a block that is there, and seldom true for another while the table is sparse.
  bool may_hold(std::uintptr_t address) const {
    const Region* region = find_region(address);
    return region != nullptr && (region->summary.load(std::memory_order_relaxed) & summary_bit(address)) != 0;
  }

 private:
  static constexpr std::size_t kFanOut = 1 << 16;

  struct Entry {
    std::uint64_t offset : 16;
    std::uint64_t used : 1;
    std::uint64_t size : 47;
    std::uint32_t slack;
    shared::StackId stack;
  };

  struct Region {
    Entry* entries;
    std::atomic<std::uint32_t> summary;  // Has the summary_bit of each block, and perhaps of some that have gone.
    std::uint16_t count;
    std::uint8_t shift;  // Of the capacity.
    SpinLock lock;

    std::size_t capacity() const { return entries != nullptr ? std::size_t{1} << shift : 0; }
    std::size_t home(std::uint16_t offset) const;
    Entry& slot_for(std::uint16_t offset) const;
    bool grow(PrivateMemory& memory);
    void erase(Entry& entry);
  };

  static std::uint32_t summary_bit(std::uintptr_t address) {
    return 1U << (static_cast<std::uint16_t>(address) * 0x09e3779bU >> 27);
  }

  Region* find_region(std::uintptr_t address) const {
    Region* regions = directory_[(address >> 32) % kFanOut].load(std::memory_order_acquire);
    return regions != nullptr ? &regions[(address >> 16) % kFanOut] : nullptr;
  }

  Region* make_region(std::uintptr_t address, PrivateMemory& memory);

  std::array<std::atomic<Region*>, kFanOut> directory_;
};

}  // namespace causal::heap
