// The leader of a job's launchers, which runs beside the first rank's own. It keeps the job's one profile up to date,
// and explains trouble.
#pragma once

#include "base/process/detached.h"
#include "run/job_recorder.h"
#include "run/ranks/mpi_job.h"

namespace causal::run {

class Leader {
 public:
  // `card` is the first rank's, which tells whether that has passed it on.
  Leader(Reception reception, int ranks, const Options& options, profile::Writer& writer, const protocol::JobCard& card,
         const process::Detached& detached);

  // Returns once the profile is complete. If the options end the run, the program ends only after `conclude`.
  void lead(const std::function<void()>& conclude);
  bool has_experiments() { return recorder_.recording().experiments() > 0; }

 private:
  void tell(const profile::Note& note);
  void do_chores();
  void explain(bool is_over);

  profile::Writer& writer_;
  const protocol::JobCard& card_;
  const process::Detached& detached_;
  MpiJob job_;
  JobRecorder recorder_;
  const Instant began_ = real_time();
  Instant next_flush_ = began_ + 1s;
  std::optional<Instant> card_sent_;
  std::set<std::string> shown_;
};

}  // namespace causal::run
