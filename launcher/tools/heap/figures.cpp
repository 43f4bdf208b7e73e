#include "tools/heap/figures.h"

#include <algorithm>
#include <cmath>

namespace causal::heap {
namespace {

constexpr std::int64_t kLargest = std::int64_t{1} << 61;

std::int64_t rounded(double value) { return std::llround(std::clamp(value, 0.0, static_cast<double>(kLargest))); }

// The score interval of a Poisson count, scaled by the bytes that one sample stands for. Unlike the estimate plus or
// minus two deviations, it holds for a few samples, and for none.
Bytes estimate(std::int64_t bytes, std::int64_t scaled_variance, std::int64_t sample_bytes) {
  constexpr double kZ = 1.96;
  if (sample_bytes == 0) return {bytes, bytes, bytes};
  const auto value = static_cast<double>(bytes);
  const double variance = static_cast<double>(scaled_variance) * static_cast<double>(sample_bytes);
  const double shift = kZ * kZ / 2 * (bytes > 0 ? variance / value : static_cast<double>(sample_bytes));
  const double reach = std::sqrt(kZ * kZ * variance + shift * shift);
  return {bytes, rounded(value + shift - reach), rounded(value + shift + reach)};
}

}  // namespace

Figures::Figures(const Sums& sums, std::int64_t sample_bytes) {
  const auto sum = [&](Measure measure) { return std::clamp<std::int64_t>(sums[measure], 0, kLargest); };
  const std::int64_t parts = sample_bytes == 0 ? 1 : kPartsOfSampledBlock;
  live = estimate(sum(kLiveBytes), sum(kLiveVariance), sample_bytes);
  live_blocks = (sum(kLiveBlocks) + parts / 2) / parts;
  live_usable = sum(kLiveUsable);
  allocated = estimate(sum(kAllocatedBytes), sum(kAllocatedVariance), sample_bytes);
  allocated_blocks = (sum(kAllocatedBlocks) + parts / 2) / parts;
}

}  // namespace causal::heap
