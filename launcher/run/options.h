// What the user asks of a run.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delay/time.h"
#include "profile/records.h"
#include "protocol/progress.h"
#include "symbols/scope.h"

namespace causal::run {

// A line, a function or another target, as the user named it.
struct Place {
  std::string text;
  std::optional<symbols::SourceLine> line;  // Only of a line or a call.
  profile::TargetKind kind = profile::TargetKind::kFunction;

  // "FILE:LINE", or else a function's name.
  static Place parse(const std::string& text);
};

// A place whose visits a breakpoint counts.
struct ProgressPlace : Place {
  std::string point;  // The two places of a latency point share it.
  protocol::CounterKind counter = protocol::CounterKind::kThroughput;

  // One place, or two for "BEGIN..END".
  static std::vector<ProgressPlace> parse_all(const std::string& text);
};

struct Options {
  symbols::Scope scope;
  std::set<profile::TargetKind> kinds{profile::TargetKind::kLine};
  std::set<profile::TargetKind> side_kinds;  // These get a part of the experiments, once the search has begun well.
  std::optional<std::string> group;          // If given, the fixed targets are sped up together, under this name ...
  std::optional<Place> caller;               // ... and only where they are reached through this function.
  std::vector<Place> fixed;                  // If not empty, the only targets.
  std::vector<ProgressPlace> progress;
  std::vector<double> speedups;  // If not empty, the only ones.
  bool end_to_end = false;
  Duration warmup{};
  std::optional<Duration> time_limit;
  std::optional<double> precision;  // If given, the run ends once its leaders are known this well.
  std::optional<double> budget;     // The share of its throughput that the program may lose over any ten seconds.
  std::optional<Duration> longest_pause;
  bool is_job = false;      // Each rank's threads are targets of their own.
  std::optional<int> rank;  // The only one of a job whose code is a target.

  // Real slowdowns search among the targets that stacks tell apart, unless the user chose the experiments.
  bool slows() const;
  // Whether samples are given to targets of this kind. Threads always are, since they tell background work.
  bool has_kind(profile::TargetKind kind) const;
};

}  // namespace causal::run
