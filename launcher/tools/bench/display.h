// Results as a person reads them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/results.h"

namespace causal::bench {

struct TimeUnit {
  const char* symbol;
  double per_second;
  int decimals;
};

struct Presentation {
  std::optional<std::string> time_unit;  // "microsecond", "millisecond" or "second"; by default, whichever fits.
  std::optional<std::string> sort;       // "mean-time" or "command".
  bool colour = false;

  TimeUnit unit_for(double seconds) const;
};

std::vector<const Result*> sorted(const Results& results, bool by_time);

// The benchmark's own notes, then what looks wrong in the runs, each with its remedy.
std::vector<std::string> notes_on(const Results& results);

std::string results_text(const Results& results, const Presentation& presentation);

// As in "1.470 [1.389, 1.554]".
std::string ratio_text(const Comparison& comparison);

// Wall time, what tells of work done, and what a gate limits.
bool is_in_summary(const Results& results, const Metric& metric);

}  // namespace causal::bench
