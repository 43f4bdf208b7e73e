#include "heap/block_table.h"

#include <mutex>
#include <span>

namespace causal::heap {

inline std::size_t BlockTable::Region::home(std::uint16_t offset) const { return offset * 0x09e3779bU >> (32 - shift); }

inline BlockTable::Entry& BlockTable::Region::slot_for(std::uint16_t offset) const {
  const std::size_t mask = capacity() - 1;
  for (std::size_t at = home(offset);; at = (at + 1) & mask) {
    if (entries[at].used == 0 || entries[at].offset == offset) return entries[at];
  }
}

bool BlockTable::Region::grow(PrivateMemory& memory) {
  const std::span old(entries, capacity());
  const std::uint8_t larger_shift = old.empty() ? 2 : shift + 1;
  auto* const larger = memory.take<Entry>(std::size_t{1} << larger_shift);
  if (larger == nullptr) return false;
  entries = larger;
  shift = larger_shift;
  for (const Entry& entry : old) {
    if (entry.used != 0) slot_for(entry.offset) = entry;
  }
  memory.give_back(old.data(), old.size());
  return true;
}

// Later entries of the run move back into the hole, so that no tombstone builds up.
inline void BlockTable::Region::erase(Entry& entry) {
  constexpr std::size_t kFewBlocks = 8;
  const std::size_t mask = capacity() - 1;
  auto hole = static_cast<std::size_t>(&entry - entries);
  for (std::size_t at = (hole + 1) & mask; entries[at].used != 0; at = (at + 1) & mask) {
    if (((at - home(entries[at].offset)) & mask) >= ((at - hole) & mask)) {
      entries[hole] = entries[at];
      hole = at;
    }
  }
  entries[hole] = {};
  if (--count == 0) return summary.store(0, std::memory_order_relaxed);
  if (mask >= kFewBlocks) return;
  std::uint32_t bits = 0;
  for (const Entry& other : std::span(entries, capacity())) bits |= other.used != 0 ? summary_bit(other.offset) : 0;
  summary.store(bits, std::memory_order_relaxed);
}

BlockTable::Region* BlockTable::make_region(std::uintptr_t address, PrivateMemory& memory) {
  auto* const regions = memory.take<Region>(kFanOut);
  Region* none = nullptr;
  if (!directory_[(address >> 32) % kFanOut].compare_exchange_strong(none, regions)) memory.give_back(regions, kFanOut);
  return find_region(address);
}

BlockTable::Insertion BlockTable::insert(std::uintptr_t address, Block block, PrivateMemory& memory) {
  Region* region = find_region(address);
  if (region == nullptr) region = make_region(address, memory);
  if (region == nullptr) return {};
  const std::lock_guard hold(region->lock);
  if (region->count * std::size_t{4} >= region->capacity() * 3 && !region->grow(memory)) return {};

  const auto offset = static_cast<std::uint16_t>(address);
  Entry& entry = region->slot_for(offset);
  Insertion insertion{.stored = true};
  if (entry.used != 0) {
    insertion.replaced = Block{entry.size, entry.slack, entry.stack};
  } else {
    ++region->count;
  }
  entry = {offset, 1, block.size, block.slack, block.stack};
  region->summary.store(region->summary.load(std::memory_order_relaxed) | summary_bit(address),
                        std::memory_order_relaxed);
  return insertion;
}

std::optional<Block> BlockTable::remove(std::uintptr_t address) {
  if (!may_hold(address)) return std::nullopt;
  Region& region = *find_region(address);
  const std::lock_guard hold(region.lock);
  Entry& entry = region.slot_for(static_cast<std::uint16_t>(address));
  if (entry.used == 0) return std::nullopt;
  const Block block{entry.size, entry.slack, entry.stack};
  region.erase(entry);
  return block;
}

}  // namespace causal::heap
