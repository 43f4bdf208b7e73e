// Tells memory that grows steadily from memory that jumps once, or rises and falls.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tools/heap/figures.h"
#include "tools/heap/recording.h"

namespace causal::heap {

struct Growth {
  std::int64_t bytes = 0;
  double bytes_per_second = 0;
};

struct Level {
  Nanoseconds elapsed;
  Bytes live;
};

// Fewer levels than this show no growth.
inline constexpr std::size_t kPartsOfGrowth = 5;

// The time is cut into equal parts, and the lowest level must rise from each to the next: over the whole run, or over
// its second half. A fall in the last quarter is the program tidying up, and is left out. `levels` are in order of
// time.
std::optional<Growth> steady_growth(std::span<const Level> levels);

}  // namespace causal::heap
