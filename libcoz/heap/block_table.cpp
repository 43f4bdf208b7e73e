#include "heap/block_table.h"

#include <bit>
#include <cstring>
#include <mutex>
#include <span>

namespace causal::heap {
namespace {

constexpr std::uint64_t kLanes = 0x0001'0001'0001'0001;

// A bit for each of the four 16-bit lanes that equals `offset`.
inline unsigned equal_lanes(std::uint64_t lanes, std::uint16_t offset) {
  constexpr std::uint64_t kLow = 0x7fff * kLanes;
  const std::uint64_t differences = lanes ^ offset * kLanes;
  const std::uint64_t tops = ~(((differences & kLow) + kLow) | differences | kLow);
  return static_cast<unsigned>((tops >> 15) * 0x1000'2000'4000'8000 >> 60);
}

}  // namespace

// Seven offsets are compared at once. A branch for each would be mispredicted, which costs more than all the rest.
inline unsigned BlockTable::Bucket::places_of(std::uint16_t offset) const {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint64_t, 2> lanes;
  std::memcpy(lanes.data(), this, sizeof lanes);
  return (equal_lanes(lanes[0], offset) | equal_lanes(lanes[1], offset) << 4) & used;
}

inline std::size_t BlockTable::Region::home(std::uint16_t offset) const {
  return std::uint64_t{offset * 0x09e3779bU} << shift >> 32;
}

inline BlockTable::Place BlockTable::Region::find(std::uint16_t offset) const {
  const std::size_t first = home(offset);
  std::size_t at = first;
  do {
    Bucket& bucket = buckets[at];
    if (const unsigned places = bucket.places_of(offset)) return {&bucket, std::countr_zero(places)};
    if (bucket.passed == 0) break;
    at = after(at);
  } while (at != first);
  return {};
}

inline void BlockTable::Region::add(std::uint16_t offset, Block block) {
  std::size_t at = home(offset);
  for (; buckets[at].used == Bucket::kFull; at = after(at)) {
    if (buckets[at].passed != UINT8_MAX) ++buckets[at].passed;
  }
  Bucket& bucket = buckets[at];
  const int place = std::countr_one(bucket.used);
  bucket.used |= 1U << place;
  bucket.offsets[place] = offset;
  bucket.blocks[place] = block;
}

bool BlockTable::Region::grow(PrivateMemory& memory) {
  const std::span old(buckets, bucket_count());
  const std::uint8_t larger_shift = old.empty() ? 0 : shift + 1;
  auto* const larger = memory.take<Bucket>(std::size_t{1} << larger_shift);
  if (larger == nullptr) return false;
  buckets = larger;
  shift = larger_shift;
  for (const Bucket& bucket : old) {
    for (unsigned rest = bucket.used; rest != 0; rest &= rest - 1)
      add(bucket.offsets[std::countr_zero(rest)], bucket.blocks[std::countr_zero(rest)]);
  }
  memory.give_back(old.data(), old.size());
  return true;
}

inline void BlockTable::Region::erase(Place place, std::uint16_t offset) {
  place.bucket->used &= ~(1U << place.index);
  for (std::size_t at = home(offset); &buckets[at] != place.bucket; at = after(at)) {
    if (buckets[at].passed != UINT8_MAX) --buckets[at].passed;
  }
  if (--count == 0) return summary.store(0, std::memory_order_relaxed);
  if (shift != 0) return;
  std::uint32_t bits = 0;
  for (unsigned rest = buckets->used; rest != 0; rest &= rest - 1)
    bits |= summary_bit(buckets->offsets[std::countr_zero(rest)]);
  summary.store(bits, std::memory_order_relaxed);
}

BlockTable::Region* BlockTable::make_region(std::uintptr_t address, PrivateMemory& memory) {
  auto* const regions = memory.take<Region>(kFanOut);
  Region* none = nullptr;
  if (!directory_[(address >> 32) % kFanOut].compare_exchange_strong(none, regions)) memory.give_back(regions, kFanOut);
  return find_region(address);
}

BlockTable::Insertion BlockTable::insert(std::uintptr_t address, Block& block, PrivateMemory& memory) {
  Region* region = find_region(address);
  if (region == nullptr) region = make_region(address, memory);
  if (region == nullptr) return Insertion::kNoMemory;
  const std::lock_guard hold(region->lock);
  if (region->count >= region->bucket_count() * Bucket::kUsualMost && !region->grow(memory))
    return Insertion::kNoMemory;

  const auto offset = static_cast<std::uint16_t>(address);
  if (const Place place = region->find(offset); place.bucket != nullptr) [[unlikely]] {
    std::swap(place.bucket->blocks[place.index], block);
    return Insertion::kReplaced;
  }
  region->add(offset, block);
  ++region->count;
  region->summary.store(region->summary.load(std::memory_order_relaxed) | summary_bit(address),
                        std::memory_order_relaxed);
  return Insertion::kAdded;
}

std::optional<Block> BlockTable::remove(std::uintptr_t address) {
  if (!may_hold(address)) return std::nullopt;
  Region& region = *find_region(address);
  const std::lock_guard hold(region.lock);
  const auto offset = static_cast<std::uint16_t>(address);
  const Place place = region.find(offset);
  if (place.bucket == nullptr) return std::nullopt;
  region.erase(place, offset);
  return place.bucket->blocks[place.index];
}

}  // namespace causal::heap
