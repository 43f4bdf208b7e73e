#include "analysis/series.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include "analysis/tuning.h"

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
    const std::size_t shared = alternates ? next_++ : of_command(run.startup);
    double rank = 0.5;
    for (Observation& observation : observations) {
      observation.stream = shared;
      observation.interleaved = alternates || count == 1;
      observation.position = rank++ / static_cast<double>(count);
    }
  }

 private:
  std::size_t of_command(const profile::Startup& startup) {
    const auto [entry, added] = commands_.try_emplace({startup.host, startup.command}, next_);
    next_ += added ? 1 : 0;
    return entry->second;
  }

  std::size_t next_ = 0;
  std::map<std::pair<std::string, std::vector<std::string>>, std::size_t> commands_;
};

}  // namespace

int fewest_doublings(const profile::Run& run) {
  double all = 0;
  for (const profile::Slice& slice : run.slices) all += as_double(slice.duration);
  int fewest = 0;
  double earlier = 0;
  for (const profile::Slice& slice : run.slices) {
    if (earlier > tuning::kMostUnsettledShare * all) break;
    fewest = slice.doublings;
    earlier += as_double(slice.duration);
  }
  return fewest;
}

Runs runs_of(const Series& series) {
  Runs runs;
  for (const Observation& one : series) {
    if (runs.empty() || runs.back() != one.run) runs.push_back(one.run);
  }
  return runs;
}

bool mostly_compared_across_runs(const Series& series) {
  long balance = 0;
  for (const Observation& one : series) balance += one.is_baseline() ? 0 : one.interleaved ? -1 : 1;
  return balance > 0;
}

std::map<profile::PointId, Series> gather_series(const profile::Profile& profile, const Runs& runs) {
  std::map<profile::PointId, Series> all;
  Streams streams;
  std::map<profile::PointId, std::size_t> blocks;
  for (const profile::Run* run : runs) {
    std::map<profile::PointId, std::size_t> first_of_run;
    const int settled = fewest_doublings(*run);
    for (const profile::Slice& slice : run->slices) {
      if (slice.doublings < settled) continue;
      const double when = (as_double(run->startup.time) + as_double(slice.start + slice.duration / 2)) * 1e-9;
      for (const profile::Measurement& seen : slice.measurements) {
        Series& series = all[seen.point];
        first_of_run.try_emplace(seen.point, series.size());
        const bool latency = profile[seen.point].kind == profile::PointKind::kLatency;
        const bool is_new_block =
            series.empty() || series.back().run != run || series.back().slice->block != slice.block;
        series.push_back({run, &slice, &seen, seen.paced_time > 0 ? seen.paced_time : seen.time,
                          blocks[seen.point] += is_new_block ? 1 : 0, when,
                          latency ? as_double(slice.duration) : seen.time});
      }
    }
    for (const auto& [point, first] : first_of_run) {
      const std::span own = std::span(all[point]).subspan(first);
      const std::vector<std::string>& names = run->runtime.points;
      const std::size_t place = std::find(names.begin(), names.end(), profile[point].name) - names.begin();
      for (Observation& observation : own) observation.place = place;
      streams.assign(*run, own);
    }
  }
  return all;
}

}  // namespace causal::analysis
