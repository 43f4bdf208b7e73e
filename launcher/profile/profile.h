// One or more profiles in memory, with Coz's records and ours in the same terms.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "profile/records.h"
#include "profile/stacks.h"

namespace causal::profile {

enum class TargetId : std::uint32_t {};
enum class PointId : std::uint32_t {};

enum class PointKind { kThroughput, kLatency };

struct Point {
  std::string name;
  PointKind kind = PointKind::kThroughput;
};

struct KnownTarget : Target {
  std::string text;
  std::string file_hash;
};

// What one point saw in one slice. Its cost is `time / work`.
struct Measurement {
  PointId point{};
  double work = 0;        // Visits, or requests.
  double time = 0;        // The nanoseconds that the visits took, or the requests' latencies summed.
  double paced_time = 0;  // As Throughput::paced_span.
  std::vector<LatencyBucket> histogram;
};

struct Slice {
  TargetId target{};
  double speedup = 0;
  Nanoseconds start{};
  Nanoseconds duration{};
  double selected_samples = 0;
  Nanoseconds selected_time{};
  std::uint32_t block = 0;  // Where a profile has none, three slices in a row are one.
  int doublings = 0;
  std::vector<Measurement> measurements;
};

struct SampleTotals {
  double count = 0;
  Nanoseconds time{};
  ByPoint baseline_time;
  std::optional<Nanoseconds> waited;
};

// Unattributed time is added up by process, binary, function and reason.
using UnattributedPlace = std::tuple<std::string, std::string, std::string, Unattributed::Reason>;

struct Run {
  Startup startup;
  // Coz records no times for samples: each is taken as its period of 1 ms, and the whole run as baseline.
  bool from_coz = false;
  std::vector<Slice> slices;
  std::map<TargetId, SampleTotals> samples;
  Runtime runtime;
  std::vector<Note> notes;
  std::size_t input = 0;                                   // Which of the files that were read holds it.
  std::map<std::string, std::set<std::string>> build_ids;  // By the binary's path.
  // What this run said of its targets. In another build, the same line may hold other code.
  std::map<TargetId, KnownTarget> described;
  std::map<std::string, std::size_t> marked;  // How many slices had each mark. They are not among `slices`.
  std::map<UnattributedPlace, Nanoseconds> unattributed;
  Stacks stacks;

  // In real time. A run that was killed has slices beyond the last time that it wrote.
  Nanoseconds duration() const {
    return slices.empty() ? runtime.time : std::max(runtime.time, slices.back().start + slices.back().duration);
  }
};

struct Profile {
  std::vector<KnownTarget> targets;
  std::vector<Point> points;
  std::vector<Run> runs;
  std::vector<std::string> notes;  // What the reader skipped.

  const KnownTarget& operator[](TargetId id) const { return targets[static_cast<std::size_t>(id)]; }
  const Point& operator[](PointId id) const { return points[static_cast<std::size_t>(id)]; }
};

}  // namespace causal::profile
