// The steps that `causal run` and `causal attach` share.
#pragma once

#include "base/perf/access.h"
#include "commands/run_flags.h"
#include "profile/writer.h"
#include "report/report.h"

namespace causal::commands {

struct Sampler {
  bool uses_perf = false;
  std::optional<profile::Note> warning;  // If perf events were wanted, and are not to be had.
};

// Throws Error if neither perf events nor timers will do.
Sampler choose_sampler(const RunFlags& flags, const std::optional<perf::Refusal>& refusal);
// The same, by what this process is allowed.
Sampler choose_sampler(const RunFlags& flags);

// The file to which one run is appended.
class OpenProfile {
 public:
  // Begins the run. Throws Error if the file cannot take it.
  OpenProfile(const RunFlags& flags, std::vector<std::string> command, std::string folder, const Sampler& sampler,
              std::optional<int> ranks = std::nullopt);

  profile::Writer& writer() { return writer_; }

  // Prints this run's leaders to stderr, or its whole report to stdout. A failure is only a warning.
  void print_summary() const { print(stderr); }
  void print_report() const { print(stdout); }
  // Throws Error if there is none, and the flags ask for one.
  void require_result() const;

 private:
  void print(std::FILE* stream) const;
  analysis::Report report() const;

  const RunFlags& flags_;
  std::string path_;
  profile::Writer writer_;
};

// For --verbose.
void print_slice(const profile::Experiment& slice);

}  // namespace causal::commands
