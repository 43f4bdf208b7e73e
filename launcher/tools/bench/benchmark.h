// Runs the commands of a benchmark, in the right order and for long enough.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "symbols/executable.h"
#include "tools/bench/gate.h"
#include "tools/bench/printed_figures.h"
#include "tools/bench/results.h"
#include "tools/bench/runner.h"
#include "tools/bench/stopping_rule.h"

namespace causal::bench {

struct Step {
  std::string text;  // As the user wrote it.
  Job job;
};

struct Candidate {
  std::string name;
  Parameters parameters;
  Step command;
  std::optional<Step> setup, prepare, conclude, cleanup;
  symbols::Executable executable;  // Of the command's own program, where that is known.
};

struct Benchmark {
  std::vector<Candidate> candidates;
  Effort effort;
  std::vector<Limit> limits;  // The runs go on while one is undecided, as far as the effort allows.
  Order order = Order::kInterleaved;
  std::optional<Job> empty_shell;  // Its cost is taken from every run.
  std::vector<counters::Event> extra_events;
  bool ignores_all_failures = false;
  std::set<int> ignored_codes;
  bool counts_progress_points = false;
  std::vector<std::string> places;  // Counted by breakpoints.
  std::vector<PrintedFigure> printed;
  std::optional<Result> stored;  // If there is one, it is the baseline.
  bool shows_progress = true;
  std::vector<std::string> notes;
};

// Throws Error, with the command's stderr, if one fails. Once interrupted, it returns the runs that were whole.
Results measure(const Benchmark& benchmark);

}  // namespace causal::bench
