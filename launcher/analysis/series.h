// Each progress point's measurements, gathered from the runs and told which baselines they may be compared with.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "profile/profile.h"

namespace causal::analysis {

using Runs = std::vector<const profile::Run*>;

inline double as_double(profile::Nanoseconds time) { return static_cast<double>(time.count()); }

struct Observation {
  const profile::Run* run = nullptr;
  const profile::Slice* slice = nullptr;
  const profile::Measurement* seen = nullptr;
  double time = 0;        // What `seen->work` cost. Work that is paced by a real-time schedule takes real time.
  std::size_t block = 0;  // Numbered through all the runs.
  double when = 0;        // Seconds since the epoch, at the middle of the slice.
  double elapsed = 0;     // The virtual nanoseconds in which the work was done.
  double position = 0;    // From 0 to 1, among the point's observations in this run.
  // A stream is the observations that are compared with each other: those of one run, or, where a run has only
  // baselines or none, those of all such runs of its command.
  std::size_t stream = 0;
  std::size_t place = 0;    // Of its point, in the run's times by point.
  bool interleaved = true;  // False where no baseline can be near in time.

  double speedup() const { return slice->speedup; }
  bool is_baseline() const { return slice->speedup == 0; }
};

// In the order of the runs, and of the slices within each.
using Series = std::vector<Observation>;

// Slices with fewer doublings than this had too short a lead-in, and are left out. The run can spare them.
int fewest_doublings(const profile::Run& run);

// Those that it is from, in its order.
Runs runs_of(const Series& series);

// Whether most speedups have no baseline near them in time.
bool mostly_compared_across_runs(const Series& series);

std::map<profile::PointId, Series> gather_series(const profile::Profile& profile, const Runs& runs);

}  // namespace causal::analysis
