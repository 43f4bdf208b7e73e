// The flags of `causal bench` that say what to measure, and the benchmark that they describe.
#pragma once

#include "base/cli/command.h"
#include "tools/bench/benchmark.h"

namespace causal::bench {

struct Flags {
  cli::Words commands, names, prepare, conclude, lists, scan, outputs, events, places, rates, costs, limits;
  std::optional<std::string> setup, cleanup, step, shell, input, reference, reference_name, order, baseline;
  std::optional<std::int64_t> warmups, runs, least_runs, most_runs;
  std::optional<double> least_seconds, most_seconds, precision, slowdown;
  bool no_shell = false;
  bool show_output = false;
  std::string ignored_codes;
  bool progress_points = false;
  bool no_progress_points = false;

  bool has_gate() const { return slowdown || !limits.empty(); }
};

// Runs nothing. Throws Error if the flags contradict each other, or name what does not exist.
Benchmark plan_benchmark(const Flags& flags);

}  // namespace causal::bench
