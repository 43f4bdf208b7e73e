#include "tools/heap/growth.h"

#include <algorithm>
#include <array>

namespace causal::heap {
namespace {

std::optional<Growth> growth_since(Nanoseconds start, std::span<const Level> levels) {
  const Nanoseconds part_length = (levels.back().elapsed - start) / kPartsOfGrowth + Nanoseconds(1);
  std::array<const Level*, kPartsOfGrowth> floors{};
  for (const Level& level : levels) {
    if (level.elapsed < start) continue;
    const Level*& floor = floors.at((level.elapsed - start) / part_length);
    if (floor == nullptr || level.live.value < floor->live.value) floor = &level;
  }
  for (std::size_t part = 1; part < kPartsOfGrowth; ++part) {
    if (floors[part - 1] == nullptr || floors[part] == nullptr ||
        floors[part]->live.value <= floors[part - 1]->live.value)
      return std::nullopt;
  }
  const Level& first = *floors.front();
  const Level& last = *floors.back();
  if (last.live.low <= first.live.high) return std::nullopt;
  // What comes and goes may be at its height in the last level, so the rate is that of the floors.
  const auto seconds_until = [&](const Level& level) {
    return std::chrono::duration<double>(level.elapsed - first.elapsed).count();
  };
  const double rate = static_cast<double>(last.live.value - first.live.value) / seconds_until(last);
  const double bytes =
      std::min(rate * seconds_until(levels.back()), static_cast<double>(levels.back().live.value - first.live.value));
  return Growth{static_cast<std::int64_t>(bytes), rate};
}

}  // namespace

std::optional<Growth> steady_growth(std::span<const Level> levels) {
  if (levels.size() < kPartsOfGrowth) return std::nullopt;
  const Nanoseconds start = levels.front().elapsed;
  const Nanoseconds length = levels.back().elapsed - start;
  const auto highest =
      std::ranges::max_element(levels.rbegin(), levels.rend(), {}, [](const Level& level) { return level.live.value; });
  if (highest->elapsed - start >= length / 4 * 3) levels = {levels.begin(), highest.base()};
  const std::optional<Growth> throughout = growth_since(start, levels);
  return throughout ? throughout : growth_since(start + (levels.back().elapsed - start) / 2, levels);
}

}  // namespace causal::heap
