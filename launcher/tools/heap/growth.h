// Tells memory that grows steadily from memory that jumps once, or rises and falls.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tools/heap/figures.h"
#include "tools/heap/recording.h"

namespace causal::heap {

struct Growth {
  std::int64_t bytes = 0;
  double bytes_per_second = 0;
};

// The snapshots are split, by time, into equal parts. A site grows steadily if its floor rises from each to the next.
class GrowthTest {
 public:
  static constexpr std::size_t kParts = 5;

  void add(std::size_t part, Nanoseconds elapsed, Bytes live);
  std::optional<Growth> result() const;

 private:
  struct Floor {
    Nanoseconds elapsed;
    Bytes live;
  };

  std::array<std::optional<Floor>, kParts> floors_;
};

}  // namespace causal::heap
