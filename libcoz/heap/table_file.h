// The process's way into the run's table file. The file is opened once, at the start. From then on each piece is
// mapped from a mapping that the process has, so it and its forked children need no descriptor, no /proc and no rights.
#pragma once

#include <cstdint>
#include <mutex>

#include "heap/segments.h"
#include "heap/spin_lock.h"

namespace causal::heap {

bool open_table_file(shared::Session& session);

// Takes zeroed space and maps it. Null if there is no room. A forked child does not inherit it.
void* take_piece(std::uint64_t size, std::uint64_t& offset);

// Adds to one of the process's tables. Ready when zeroed, and thread-safe.
template <typename Table>
class TableWriter {
 public:
  typename Table::Entry& operator[](std::size_t index) const { return view_[index]; }

  // Returns the new entry's index, or Table::kCapacity if there is no room. It is counted once `fill` has returned.
  template <typename Fill>
  std::size_t append(Table& table, const Fill& fill) {
    const std::lock_guard hold(lock_);
    const auto make_chunk = [&](std::size_t chunk) {
      std::uint64_t offset = 0;
      void* const memory = take_piece(Table::bytes_of(chunk), offset);
      if (memory != nullptr) table.offsets[chunk] = offset;
      return memory;
    };
    is_full_ = is_full_ || view_.reach(count_ + 1, make_chunk) <= count_;
    if (is_full_) return Table::kCapacity;
    fill(view_[count_]);
    table.count = ++count_;
    return count_ - 1;
  }

 private:
  shared::TableView<Table> view_;
  std::uint32_t count_;
  SpinLock lock_;
  bool is_full_;
};

}  // namespace causal::heap
