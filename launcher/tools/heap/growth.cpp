#include "tools/heap/growth.h"

namespace causal::heap {

void GrowthTest::add(std::size_t part, Nanoseconds elapsed, Bytes live) {
  std::optional<Floor>& floor = floors_.at(part);
  if (!floor || live.value < floor->live.value) floor = {elapsed, live};
}

std::optional<Growth> GrowthTest::result() const {
  for (std::size_t part = 1; part < kParts; ++part) {
    const std::optional<Floor>& before = floors_[part - 1];
    if (!before || !floors_[part] || floors_[part]->live.value <= before->live.value) return std::nullopt;
  }
  const Floor& first = *floors_.front();
  const Floor& last = *floors_.back();
  if (last.live.low <= first.live.high || last.elapsed <= first.elapsed) return std::nullopt;
  const std::int64_t bytes = last.live.value - first.live.value;
  return Growth{bytes,
                static_cast<double>(bytes) / std::chrono::duration<double>(last.elapsed - first.elapsed).count()};
}

}  // namespace causal::heap
