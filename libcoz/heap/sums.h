// What is counted for each call stack.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace causal::heap {

// A sampled block stands for a fractional number of blocks, so under sampling blocks are counted in these parts.
inline constexpr std::int64_t kPartsOfSampledBlock = 1024;

// The variances are those of the estimates of bytes, divided by the sampling period; in exact mode they are 0.
enum Measure : std::size_t {
  kLiveBytes,
  kLiveBlocks,
  kLiveUsable,
  kAllocatedBytes,
  kAllocatedBlocks,
  kLiveVariance,
  kAllocatedVariance,
  kMeasureCount,
};

// Arithmetic wraps, since the values may come from damaged memory or a damaged file.
struct Sums : std::array<std::int64_t, kMeasureCount> {
  constexpr Sums() : array{} {}

  bool is_zero() const {
    return std::all_of(begin(), end(), [](std::int64_t value) { return value == 0; });
  }

  Sums& operator+=(const Sums& other) {
    for (std::size_t i = 0; i < size(); ++i) __builtin_add_overflow((*this)[i], other[i], &(*this)[i]);
    return *this;
  }

  Sums& operator-=(const Sums& other) {
    for (std::size_t i = 0; i < size(); ++i) __builtin_sub_overflow((*this)[i], other[i], &(*this)[i]);
    return *this;
  }
};

}  // namespace causal::heap
