// What the user asks of a run.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delay/time.h"
#include "profile/records.h"
#include "symbols/scope.h"

namespace causal::run {

// A line or a function, as the user named it.
struct Place {
  std::string text;
  std::optional<symbols::SourceLine> line;  // Missing for a function.

  // "FILE:LINE", or else a function's name.
  static Place parse(const std::string& text);
};

struct Options {
  symbols::Scope scope;
  std::set<profile::TargetKind> kinds{profile::TargetKind::kLine};
  std::vector<Place> fixed;      // If not empty, the only targets.
  std::vector<Place> progress;   // Counted by breakpoints.
  std::vector<double> speedups;  // If not empty, the only ones.
  bool end_to_end = false;
  Duration warmup{};
  std::optional<Duration> time_limit;
  std::optional<double> precision;  // If given, the run ends once its leaders are known this well.
};

}  // namespace causal::run
