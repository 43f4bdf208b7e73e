// The options of `causal run`, and the question that they ask. `causal points` shares some.
#pragma once

#include "cli/command.h"
#include "experiments/question.h"

namespace causal::commands {

struct RunOptions {
  std::string output, label;
  symbols::Scope scope;
  cli::Words by, fixed_lines, fixed_functions, progress;
  std::string speedups;
  std::string sampler = "auto";
  std::optional<double> fixed_speedup, duration, warmup, precision;
  std::optional<std::int64_t> runs;
  bool end_to_end = false;
  bool until_sure = false;
  bool legacy_format = false;
  bool verbose = false;

  std::vector<cli::Option> scope_options();
  std::vector<cli::Option> all_options();

  // Each throws Error for a value that makes no sense.
  experiments::Question question() const;
  std::optional<Duration> time_limit() const;
};

}  // namespace causal::commands
