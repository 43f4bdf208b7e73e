// Sums as they are shown: whole blocks, nothing below zero, and intervals where the figures are estimates.
#pragma once

#include <cstdint>

#include "heap/sums.h"

namespace causal::heap {

struct Bytes {
  std::int64_t value = 0;
  std::int64_t low = 0;  // With `high`, a 95% interval. Both equal `value` in exact mode.
  std::int64_t high = 0;
};

struct Figures {
  Figures() = default;
  Figures(const Sums& sums, std::int64_t sample_bytes);

  Bytes live;
  std::int64_t live_blocks = 0;
  std::int64_t live_usable = 0;
  Bytes allocated;
  std::int64_t allocated_blocks = 0;
};

}  // namespace causal::heap
