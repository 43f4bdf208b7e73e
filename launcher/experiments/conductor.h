// Runs experiments on a program: short slices of speedup between baselines, or one for each whole run of it.
#pragma once

#include "experiments/supervisor.h"
#include "experiments/tempo.h"
#include "process/repeated_input.h"

namespace causal::experiments {

class Conductor {
 public:
  Conductor(Laboratory& laboratory, Supervisor& supervisor, std::int64_t runs);

  // Runs the program that many times, or until a limit is reached or a run fails. What was learned carries over from
  // one run to the next. Returns how the last ended.
  process::Exit conduct(process::Launch launch);

 private:
  void run_slices();
  void run_whole(const process::Launch& launch);
  bool has_failed(const process::Exit& exit) const;
  std::optional<std::size_t> choose_pace();
  // Each returns false once the program is over.
  bool run_slice(std::size_t pace, const std::optional<Choice>& choice);
  template <class Condition>
  bool wait_for_visit(std::size_t pace, Instant from, Condition is_there);
  bool back_off();

  profile::Mark judge(const Reading* reading, const std::optional<Choice>& choice, std::uint64_t throttlings_before);
  void record(const std::vector<Reading>& readings, const std::optional<Choice>& choice, profile::Mark mark);
  void learn(const Reading& reading, const std::optional<Choice>& choice);

  Laboratory& lab_;
  Supervisor& supervisor_;
  const std::int64_t runs_;
  std::optional<process::RepeatedInput> input_;
  std::optional<int> first_code_;
  Tempo tempo_;
  std::map<std::size_t, Duration> served_;   // Real time for which each point has been measured.
  std::map<std::size_t, double> baselines_;  // The recent cost of each point.
  std::optional<Choice> next_;
  std::optional<TargetId> last_target_;
  int whole_runs_ = 0;
};

}  // namespace causal::experiments
