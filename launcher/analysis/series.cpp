#include "analysis/series.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>

namespace causal::analysis {
namespace {

class Streams {
 public:
  // `observations` are those of one point in one run.
  void assign(const profile::Run& run, std::span<Observation> observations) {
    const auto count = static_cast<std::ptrdiff_t>(observations.size());
    const auto baselines =
        std::count_if(observations.begin(), observations.end(), std::mem_fn(&Observation::is_baseline));
    const bool alternates = baselines > 0 && baselines < count;
    const std::size_t shared = alternates ? next_++ : find(commands_, {run.startup.host, run.startup.command});
    double rank = 0.5;
    for (Observation& observation : observations) {
      observation.stream = run.from_coz ? find(lines_, observation.slice->target) : shared;
      observation.interleaved = run.from_coz || alternates || count == 1;
      observation.position = rank++ / static_cast<double>(count);
    }
  }

 private:
  template <typename Key>
  std::size_t find(std::map<Key, std::size_t>& streams, const Key& key) {
    const auto [entry, added] = streams.try_emplace(key, next_);
    next_ += added ? 1 : 0;
    return entry->second;
  }

  std::size_t next_ = 0;
  std::map<std::pair<std::string, std::vector<std::string>>, std::size_t> commands_;
  std::map<profile::TargetId, std::size_t> lines_;
};

}  // namespace

std::map<profile::PointId, Series> gather_series(const profile::Profile& profile, const Runs& runs) {
  std::map<profile::PointId, Series> all;
  Streams streams;
  for (const profile::Run* run : runs) {
    std::map<profile::PointId, std::size_t> first_of_run;
    for (const profile::Slice& slice : run->slices) {
      const double when = (as_double(run->startup.time) + as_double(slice.start + slice.duration / 2)) * 1e-9;
      for (const profile::Measurement& seen : slice.measurements) {
        Series& series = all[seen.point];
        first_of_run.try_emplace(seen.point, series.size());
        const bool latency = profile[seen.point].kind == profile::PointKind::kLatency;
        series.push_back({run, &slice, &seen, when, latency ? as_double(slice.duration) : seen.time});
      }
    }
    for (const auto& [point, first] : first_of_run) streams.assign(*run, std::span(all[point]).subspan(first));
  }
  return all;
}

}  // namespace causal::analysis
