// Poisson sampling by bytes. A block of `size` counts as size + 1 bytes, so that empty ones are sampled too,
// and is taken with probability 1 - exp(-(size + 1) / period). A period of 0 takes every block.
#pragma once

#include <cstdint>

namespace causal::heap {

// What one recorded block stands for, in the units of Sums.
struct Weight {
  std::int64_t bytes;
  std::int64_t blocks;
  std::int64_t usable;
  std::int64_t variance;
};

Weight sampled_weight(std::uint64_t size, std::uint64_t usable, std::uint64_t period);

inline Weight weight_of(std::uint64_t size, std::uint64_t usable, std::uint64_t period) {
  if (period != 0) return sampled_weight(size, usable, period);
  return {static_cast<std::int64_t>(size), 1, static_cast<std::int64_t>(usable), 0};
}

// The bytes to pass before the next sample. It advances the generator `random`.
std::uint64_t draw_gap(std::uint64_t& random, std::uint64_t period);

// True if the block ends inside `gap`, which is then shortened.
inline bool passes_unsampled(std::uint64_t& gap, std::uint64_t size) {
  if (size >= gap) return false;
  gap -= size + 1;
  return true;
}

}  // namespace causal::heap
