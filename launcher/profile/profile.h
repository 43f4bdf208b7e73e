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

// One target of a pattern. A sample that is in several is held, or not, as the first of them says.
struct Choice {
  TargetId target{};
  bool is_slowed = false;
};

// A slice in which some targets really took longer. Two that share a block have opposite choices, and are compared.
struct Slowdown {
  double dose = 0;  // The share of its own time that a slowed target takes in addition.
  std::vector<Choice> pattern;
  bool is_spell = false;  // It lasted for seconds, while other slowdowns ran within it.
  Nanoseconds start{};
  Nanoseconds duration{};
  std::uint32_t block = 0;
  int doublings = 0;
  // A control slows everything. A relative speedup slows all but its first target, and is held against its control.
  enum class Role { kOfPair, kControl, kRelative } role = Role::kOfPair;
  std::vector<Measurement> measurements;  // Of throughput only.
  // These three are shares of the duration, summed over threads.
  double held = 0;
  std::vector<std::pair<TargetId, double>> working;     // Sampled time, of threads and of the pattern's targets.
  std::vector<std::pair<std::size_t, double>> waiting;  // By place in Run::waits.

  double working_share(TargetId wanted) const {
    for (const auto& [target, share] : working) {
      if (target == wanted) return share;
    }
    return 0;
  }
};

struct SampleTotals {
  double count = 0;
  Nanoseconds time{};
  ByPoint baseline_time;
  std::optional<Nanoseconds> waited;
  Nanoseconds too_long{};
};

// Unattributed time is added up by process, binary, function and reason.
using UnattributedPlace = std::tuple<std::string, std::string, std::string, Unattributed::Reason>;

struct Run {
  Startup startup;
  // Coz records no times for samples: each is taken as its period of 1 ms, and the whole run as baseline.
  bool from_coz = false;
  std::vector<Slice> slices;
  std::vector<Slowdown> slowdowns;
  std::vector<WaitPlace> waits;
  std::map<TargetId, SampleTotals> samples;
  Runtime runtime;
  Nanoseconds sampling_time{};  // The real time in which `samples` were gathered.
  std::vector<Note> notes;
  std::vector<PointChoice> choices;
  std::optional<Spending> spending;
  std::size_t input = 0;                                   // Which of the files that were read holds it.
  std::map<std::string, std::set<std::string>> build_ids;  // By the binary's path.
  // What this run said of its targets. In another build, the same line may hold other code.
  std::map<TargetId, KnownTarget> described;
  std::map<std::string, std::size_t> marked;  // How many slices had each mark. They are not among `slices`.
  std::map<UnattributedPlace, Nanoseconds> unattributed;
  Stacks stacks;

  // In real time. A run that was killed has slices beyond the last time that it wrote.
  Nanoseconds duration() const {
    const auto end_of = [](const auto& all) {
      return all.empty() ? Nanoseconds{} : all.back().start + all.back().duration;
    };
    return std::max({runtime.time, end_of(slices), end_of(slowdowns)});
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
