// The flags of `causal run`, and the options that they make. `causal attach` and `causal points` share some.
#pragma once

#include "base/cli/command.h"
#include "run/options.h"

namespace causal::commands {

struct RunFlags {
  std::string output, label, prepare;
  symbols::Scope scope;
  cli::Words by, fixed_lines, fixed_calls, fixed_functions, fixed_threads, fixed_processes, fixed_binaries, progress;
  std::string speedups, called_from, max_pause;
  std::string sampler = "auto";
  std::optional<double> fixed_speedup, duration, warmup, precision, max_slowdown;
  std::optional<std::int64_t> runs, rank;
  bool together = false;
  bool end_to_end = false;
  bool until_sure = false;
  bool legacy_format = false;
  bool needs_result = false;
  bool verbose = false;

  std::vector<cli::Option> scope_options();
  std::vector<cli::Option> all_options();

  // Throws Error for a value that makes no sense.
  run::Options options() const;
};

}  // namespace causal::commands
