// A program on this machine, as a subject: it turns the runtime's samples into targets, and watches over its pauses.
#pragma once

#include "run/diagnosis/perf_probe.h"
#include "run/diagnosis/symptoms.h"
#include "run/local/attributor.h"
#include "run/local/named_places.h"
#include "run/local/preflight.h"
#include "run/local/process_tree.h"
#include "run/local/wait_finder.h"
#include "run/watchdog.h"

namespace causal::run {

class LocalProgram final : public Subject {
 public:
  // Throws Error if the options do not fit the program. They must outlive this.
  LocalProgram(const Program& program, const Options& options, bool use_perf);

  void begin(std::vector<Dose> doses) override;
  News poll(Instant until) override;
  Ending end() override;
  void let_go() override;

  Instant now() const override { return real_time(); }
  Meter& meter() override { return meter_; }
  const Targets& targets() const override { return targets_; }

  Segments& segments() { return segments_; }
  ProcessTree& processes() { return processes_; }
  Breakpoints& breakpoints() { return breakpoints_; }
  const NamedPlaces& places() const { return places_; }
  // In scope, and known before the start.
  const std::vector<OpenBinary*>& first_binaries() const { return first_binaries_; }

  // What has been found since the last call.
  std::vector<profile::Binary> take_binaries() { return std::exchange(new_binaries_, {}); }
  std::vector<profile::Note> take_warnings();
  // When the job last went on after a stop.
  Instant resumed() const { return resumed_; }
  // Meanwhile the lack of a progress point, and the cost of breakpoints, are no trouble.
  void set_trying_places(bool is_trying) { is_trying_places_ = is_trying; }
  // Those of its code, its samples and its points.
  void fill_in(diagnosis::Facts& facts);

 private:
  void warm_perf_events();
  void take_samples(Instant time);
  void check_standstill(Duration elapsed);

  const Options& options_;
  Binaries binaries_{options_.scope};
  std::vector<OpenBinary*> first_binaries_;
  Segments segments_;
  Targets targets_;
  Session session_{segments_.orders(), segments_.ledger(), targets_, real_time()};
  Meter meter_{segments_.ledger()};
  CodeMap code_{options_, session_, binaries_, targets_};
  Attributor attributor_{options_, session_.orders(), code_, targets_};
  Breakpoints breakpoints_{session_};
  NamedPlaces places_{options_, breakpoints_};
  WaitFinder wait_finder_{session_, breakpoints_};
  ProcessTree processes_{segments_, binaries_, !options_.end_to_end};
  std::optional<diagnosis::PerfWarmer> warmer_;
  StandstillWatch standstill_;

  std::vector<Sample> samples_;
  std::vector<Wait> waits_;
  std::vector<profile::Binary> new_binaries_;
  std::vector<profile::Note> late_errors_;
  Duration in_scope_{};
  // The keys are null for code in no file.
  std::map<const OpenBinary*, Duration> out_of_scope_;
  std::map<const OpenBinary*, Duration> by_running_binary_;

  std::optional<Instant> first_poll_;
  Instant polled_ = real_time();
  Instant resumed_;
  Duration stopped_{}, target_time_{}, trap_time_{};  // As they stood at the last poll.
  std::uint64_t throttlings_ = 0;                     // When the slice began.
  bool is_trying_places_ = false;
  bool was_held_up_ = false;  // In this slice.
};

}  // namespace causal::run
