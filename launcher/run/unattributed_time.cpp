#include "run/unattributed_time.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace causal::run {

void UnattributedTime::add(const Whereabouts& place, Duration time) {
  times_[{place.program, place.binary, place.reason}][place.function] += time;
}

std::vector<profile::Unattributed> UnattributedTime::take() {
  constexpr std::size_t kMostNames = 20;
  std::vector<profile::Unattributed> records;
  for (const auto& [group, times] : std::exchange(times_, {})) {
    const auto [program, binary, reason] = group;
    profile::Unattributed rest{std::filesystem::path(program).filename(), std::string(binary), "", reason};
    std::vector<std::pair<std::string_view, Duration>> functions(times.begin(), times.end());
    std::ranges::sort(functions, [](const auto& a, const auto& b) { return a.second > b.second; });
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const auto [name, time] = functions[i];
      if (i < kMostNames && !name.empty()) {
        records.push_back({rest.process, rest.binary, std::string(name), reason, time});
      } else {
        rest.time += time;
      }
    }
    if (rest.time > 0ns) records.push_back(rest);
  }
  return records;
}

}  // namespace causal::run
