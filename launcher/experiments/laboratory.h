// Everything that one `causal run` knows of its program: the shared memory, the code, the samples and the points.
// It changes the slice and takes in what has happened; what to try, and for how long, is decided elsewhere.
#pragma once

#include "experiments/breakpoints.h"
#include "experiments/code_map.h"
#include "experiments/guard.h"
#include "experiments/preflight.h"
#include "experiments/rate_learner.h"
#include "experiments/sample_book.h"
#include "experiments/sampling_period.h"
#include "experiments/scheduler.h"
#include "experiments/wait_finder.h"

namespace causal::experiments {

struct Laboratory {
  // Throws Error if the question cannot be asked of this program.
  Laboratory(const Program& program, const Question& asked, bool use_perf);

  // What one sample takes on this machine.
  void set_sample_cost(Duration cost);

  // Without a choice, a baseline.
  void begin_slice(const std::optional<Choice>& choice);

  // Takes in the samples and visits since the last call.
  void collect();
  // The job was stopped until now, as by Ctrl-Z. That time belongs to no target, and makes none seem less active.
  void resume(Instant time) { collected_ = resumed_ = time; }
  // In a long slice, tells the runtime what has been learned of its target since it began.
  void refresh_slice();

  std::optional<Choice> choose(std::size_t point);
  const std::set<TargetId>* fixed_targets() const { return question.fixed.empty() ? nullptr : &code.fixed_targets(); }
  // Where a visit to the place begins, in the binaries met so far.
  std::vector<session::CodeAddress> addresses_of(const Place& place) const;
  // Those that the user named and that no binary so far has.
  std::vector<std::string> places_not_found() const;

  const Question question;
  Binaries binaries{question.scope};
  std::vector<OpenBinary*> first_binaries;  // In scope and known before the start.
  Session session;
  Targets targets;
  CodeMap code{question, session, binaries, targets};
  RateLearner rates{session.orders().rates, targets};
  SampleBook book{targets};
  Meter meter{session.ledger()};
  Breakpoints breakpoints{session};
  WaitFinder wait_finder{session, breakpoints};
  Scheduler scheduler;
  Guard guard;

  bool is_recording = true;  // False during the warm-up.
  Instant slice_start;
  std::uint64_t selected_samples = 0;  // In this slice.
  std::vector<profile::Note> late_errors;

 private:
  void publish();
  void arm_progress_points();
  void check_stops(Duration elapsed);

  std::optional<Choice> choice_;
  delay::Terms terms_;
  std::map<session::ModuleId, OpenBinary*> modules_in_scope_;
  std::set<std::string> armed_;
  Instant collected_;
  Instant resumed_;
  Duration stopped_{}, target_time_{}, trap_time_{};  // As they stood at the last check.
};

}  // namespace causal::experiments
