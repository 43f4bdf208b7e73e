#include "heap/sampler.h"

#include <bit>

#include "heap/sums.h"
#include "heap/word_map.h"

namespace causal::heap {
namespace {

// These two stand in for libm, which the program may not have loaded.
double one_less_exp_of_minus(double x) {
  if (x > 40) return 1;
  int halvings = 0;
  for (; x > 1.0 / 1024; x /= 2) ++halvings;
  double result = x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4)));
  for (; halvings > 0; --halvings) result *= 2 - result;
  return result;
}

// -ln(word / 2^64), for a word that is not zero.
double minus_log_of_fraction(std::uint64_t word) {
  constexpr double kLogOfTwo = 0.6931471805599453;
  const int zeros = std::countl_zero(word);
  const double mantissa = static_cast<double>(word << zeros) * 0x1p-64;
  const double ratio = (1 - mantissa) / (1 + mantissa);
  double series = 0;
  for (int power = 19; power >= 1; power -= 2) series = series * ratio * ratio + 1.0 / power;
  return zeros * kLogOfTwo + 2 * ratio * series;
}

std::int64_t nearest(double value) { return (static_cast<std::int64_t>(value * 2) + 1) / 2; }

}  // namespace

Weight sampled_weight(std::uint64_t size, std::uint64_t usable, std::uint64_t period) {
  const auto mean_gap = static_cast<double>(period);
  const double chance = one_less_exp_of_minus((static_cast<double>(size) + 1) / mean_gap);
  const double bytes = static_cast<double>(size) / chance;
  return {nearest(bytes), nearest(kPartsOfSampledBlock / chance), nearest(static_cast<double>(usable) / chance),
          nearest(bytes * bytes * (1 - chance) / mean_gap)};
}

std::uint64_t draw_gap(std::uint64_t& random, std::uint64_t period) {
  random += 0xa0761d6478bd642f;
  const double gap = minus_log_of_fraction(mix(mix(0, random), random) | 1) * static_cast<double>(period);
  return static_cast<std::uint64_t>(gap);
}

}  // namespace causal::heap
