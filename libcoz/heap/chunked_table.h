// A table in the run's table file. It grows by chunks that double, so it takes little address space and never moves.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace causal::heap::shared {

// Pieces of the table file start and end on a page of any kernel.
inline constexpr std::uint64_t kPieceUnit = 64 << 10;

constexpr std::uint64_t piece_size(std::uint64_t bytes) { return (bytes + kPieceUnit - 1) / kPieceUnit * kPieceUnit; }

// The first chunk holds 2^kFirstShift entries, and all together 2^kLastShift.
template <typename EntryType, unsigned kFirstShift, unsigned kLastShift>
struct ChunkedTable {
  using Entry = EntryType;
  static constexpr std::size_t kCapacity = std::size_t{1} << kLastShift;
  static constexpr std::size_t kChunks = kLastShift - kFirstShift + 1;

  static constexpr std::size_t chunk_of(std::size_t index) { return std::bit_width(index >> kFirstShift); }
  static constexpr std::size_t start_of(std::size_t chunk) { return std::size_t{1} << chunk >> 1 << kFirstShift; }
  static constexpr std::size_t bytes_of(std::size_t chunk) {
    return piece_size((start_of(chunk + 1) - start_of(chunk)) * sizeof(Entry));
  }

  std::atomic<std::uint32_t> count;
  std::array<std::atomic<std::uint64_t>, kChunks> offsets;  // In the file; 0 for a chunk that has not been made.
};

// Where one process has mapped the chunks of a table. Empty when zeroed.
template <typename Table>
class TableView {
 public:
  // Valid below what reach() has returned.
  typename Table::Entry& operator[](std::size_t index) const {
    const std::size_t chunk = Table::chunk_of(index);
    return chunks_[chunk][index - Table::start_of(chunk)];
  }

  // Maps chunks until the first `count` entries are there, and returns how many of them are.
  // `map(chunk)` gives null if it cannot. One caller at a time.
  template <typename Map>
  std::size_t reach(std::size_t count, const Map& map) {
    for (; mapped_ < Table::kChunks && Table::start_of(mapped_) < count; ++mapped_) {
      chunks_[mapped_] = static_cast<typename Table::Entry*>(map(mapped_));
      if (chunks_[mapped_] == nullptr) break;
    }
    return count < Table::start_of(mapped_) ? count : Table::start_of(mapped_);
  }

 private:
  std::array<typename Table::Entry*, Table::kChunks> chunks_;
  std::size_t mapped_;
};

}  // namespace causal::heap::shared
