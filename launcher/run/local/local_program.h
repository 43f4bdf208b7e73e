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
  // For a service, which must outlive this too.
  LocalProgram(Segments& service, const Options& options);
  // For a program that is not started through children(). Call it before the first poll.
  void follow(Processes& processes) { processes_ = &processes; }

  void begin(std::vector<Dose> doses) override { begin(std::move(doses), 0ns); }
  News poll(Instant until) override;
  Ending end() override;
  void let_go() override;
  void set_resting(bool is_resting) override { session_.set_resting(is_resting, real_time()); }
  // `wire` is as in delay::Terms.
  void begin(std::vector<Dose> doses, Duration wire);

  Instant now() const override { return real_time(); }
  Meter& meter() override { return meter_; }
  const Targets& targets() const override { return targets_; }

  Segments& segments() { return segments_; }
  // The environment setting by which a program that is yet to start finds the segments.
  std::string setting() const { return own_segments_.value().setting(); }
  ProcessTree& children() { return children_; }
  const Processes& processes() const { return *processes_; }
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
  void obey_options();
  void meet_modules_from_now_on();
  void warm_perf_events();
  Duration reckon_loss(Instant time, Duration elapsed);
  bool has_outside_load() const;
  void take_samples(Instant time);
  void check_standstill(Duration elapsed);

  const Options& options_;
  Binaries binaries_{options_.scope};
  std::vector<OpenBinary*> first_binaries_;
  std::optional<OwnSegments> own_segments_;
  Segments& segments_;
  Targets targets_;
  Session session_{segments_.orders(), segments_.ledger(), targets_, real_time()};
  Meter meter_{segments_.ledger()};
  CodeMap code_{options_, session_, binaries_, targets_, segments_.live_processes()};
  Attributor attributor_{options_, session_.orders(), code_, targets_};
  Breakpoints breakpoints_{session_};
  NamedPlaces places_{options_, breakpoints_};
  WaitFinder wait_finder_{session_, segments_, breakpoints_};
  ProcessTree children_{segments_, binaries_, !options_.end_to_end};
  Processes* processes_ = &children_;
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
  // As they stood at the last poll.
  Duration stopped_ = segments_.ledger().clock.stopped();
  Duration target_time_ = segments_.ledger().clock.target_time();
  Duration trap_time_{};
  Duration trapped_{};   // In all, also at breakpoints that are gone.
  Duration computed_{};  // By the samples since the last poll.
  Duration lost_{};      // To pauses, traps and the launcher's own work, so far.
  std::uint64_t sample_count_ = 0, outside_samples_ = 0;
  std::uint64_t throttlings_ = 0;  // When the slice began.
  bool is_trying_places_ = false;
  bool was_held_up_ = false;  // In this slice.
};

}  // namespace causal::run
