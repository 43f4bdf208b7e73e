// Runs experiments on a program: short slices of speedup between baselines, or one for each whole run of it.
#pragma once

#include "experiments/supervisor.h"
#include "experiments/tempo.h"

namespace causal::experiments {

class Conductor {
 public:
  Conductor(Laboratory& laboratory, Supervisor& supervisor);

  // One run of the program. What was learned carries over to the next.
  process::Exit conduct(const process::Launch& launch, bool is_only_run);

 private:
  void run_slices();
  void run_whole(const process::Launch& launch, bool is_only_run);
  std::optional<std::size_t> choose_pace();
  // Each returns false once the program is over.
  bool run_slice(std::size_t pace, const std::optional<Choice>& choice);
  template <class Condition>
  bool wait_for_visit(std::size_t pace, Instant from, Condition is_there);

  void record(const std::vector<Reading>& readings, const std::optional<Choice>& choice);
  void learn(const Reading& reading, const std::optional<Choice>& choice);

  Laboratory& lab_;
  Supervisor& supervisor_;
  Tempo tempo_;
  std::map<std::size_t, Duration> served_;   // Real time for which each point has been measured.
  std::map<std::size_t, double> baselines_;  // The recent cost of each point.
  std::optional<Choice> next_;
  std::optional<TargetId> last_target_;
  int whole_runs_ = 0;
};

}  // namespace causal::experiments
