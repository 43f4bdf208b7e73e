// Makes one run of a command, with the hooks around it, and adds its figures to a result.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "tools/bench/benchmark.h"
#include "tools/bench/place_counter.h"
#include "tools/bench/progress_points.h"
#include "tools/bench/streams.h"

namespace causal::bench {

// Each method throws Error, with the command's stderr, if a command fails.
class Recorder {
 public:
  explicit Recorder(const Benchmark& benchmark);

  void warm_up(const Candidate& candidate, std::size_t number);

  // Adds nothing once interrupted. Runs that crash are recorded only until there is one that does not.
  void measure(const Candidate& candidate, Result& result);

  // A step that is not measured. `advice` is for a failure.
  void run_hook(std::string_view role, const std::optional<Step>& step, std::string_view advice = kHookAdvice,
                const std::string& iteration = "");

  bool interrupted() const { return runner_.interrupted(); }
  std::vector<std::string> notes() const;

  static constexpr std::string_view kHookAdvice = "Append `|| true` to it if that does not matter.";

 private:
  void measure_shell(const Job& empty_shell);
  void run_once(const Candidate& candidate, const std::string& iteration, Result& result);
  bool is_crash(int status) const;
  void record(const Run& run, Result& result) const;

  const Benchmark& benchmark_;
  counters::Plan plan_;
  counters::Plan no_events_{std::vector<counters::Group>()};
  std::optional<ProgressPoints> points_;
  std::optional<PlaceCounter> places_;
  Inputs inputs_;  // Before the runner, which holds back Ctrl-C: reading a pipe can take long.
  Outputs outputs_;
  Runner runner_;
  std::map<std::string, double> shell_costs_;  // By metric.
  std::mt19937 random_{std::random_device()()};
};

}  // namespace causal::bench
