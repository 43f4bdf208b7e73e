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
  enum class Insertion { kAdded, kReplaced, kNoMemory };

  // A block that is replaced was released by some way that is not hooked. It is then left in `block`.
  Insertion insert(std::uintptr_t address, Block& block, PrivateMemory& memory);
  std::optional<Block> remove(std::uintptr_t address);

  // Takes no lock. Never false for a block that is there, and seldom true for another while the table is sparse.
  bool may_hold(std::uintptr_t address) const {
    const Region* region = find_region(address);
    return region != nullptr && (region->summary.load(std::memory_order_relaxed) & summary_bit(address)) != 0;
  }

 private:
  static constexpr std::size_t kFanOut = 1 << 16;

  struct Bucket {
    static constexpr std::size_t kPlaces = 7;
    static constexpr std::size_t kUsualMost = 6;  // On average, beyond which the table grows.
    static constexpr std::uint8_t kFull = (1U << kPlaces) - 1;

    std::array<std::uint16_t, kPlaces> offsets;
    std::uint8_t used;    // A bit for each place.
    std::uint8_t passed;  // Blocks that found it full, and lie further on. At its largest value it stays.
    std::array<Block, kPlaces> blocks;

    unsigned places_of(std::uint16_t offset) const;
  };

  struct Place {
    Bucket* bucket = nullptr;
    int index = 0;
  };

  struct Region {
    Bucket* buckets;
    std::atomic<std::uint32_t> summary;  // Has the summary_bit of each block, and perhaps of some that have gone.
    std::uint16_t count;
    std::uint8_t shift;  // Of the number of buckets.
    SpinLock lock;

    std::size_t bucket_count() const { return buckets != nullptr ? std::size_t{1} << shift : 0; }
    std::size_t after(std::size_t at) const { return (at + 1) & ((std::size_t{1} << shift) - 1); }
    std::size_t home(std::uint16_t offset) const;
    Place find(std::uint16_t offset) const;
    void add(std::uint16_t offset, Block block);
    void erase(Place place, std::uint16_t offset);
    bool grow(PrivateMemory& memory);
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
