#include "counters/count_log.h"

#include <algorithm>
#include <utility>

namespace causal::counters {

CountRows CountLog::rows(const Snapshot& earlier, const Snapshot& later, std::vector<Count> sum) const {
  const std::size_t places = watch_.places().size();
  CountRows rows;
  for (std::size_t place = 0; places > 1 && place < places; ++place) {
    std::vector<Count> counts = set_.between(earlier, later, place);
    if (std::any_of(counts.begin(), counts.end(), [](const Count& count) { return count.value > 0; })) {
      rows.push_back({watch_.label(place), std::move(counts)});
    }
  }
  rows.push_back({places == 1 ? watch_.label(0) : "all", std::move(sum)});
  return rows;
}

CountRows CountLog::close_interval() {
  const Snapshot earlier = std::exchange(last_, set_.read());
  return rows(earlier, last_, set_.between(earlier, last_, std::nullopt));
}

CountRows CountLog::totals() const { return rows({}, set_.read(), set_.totals()); }

}  // namespace causal::counters
