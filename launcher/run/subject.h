// What is under test, as the recorder sees it: a program on this machine, or a simulated one.
#pragma once

#include <span>
#include <vector>

#include "run/meter.h"
#include "run/targets.h"
#include "run/unattributed_time.h"

namespace causal::run {

struct Sample {
  std::vector<TargetId> targets;  // Sorted.
  Duration weight{};
  bool waited = false;                       // For a timer, a device or an outside peer.
  bool was_idle = false;                     // Its wait for another thread timed out, so it had no work in hand.
  std::optional<Whereabouts> whereabouts;    // Only if it has no target of a kind that the user asked for.
  std::vector<const profile::Frame*> stack;  // Outermost first. Equal frames have one address, for the whole run.
  bool is_too_long = false;                  // It is of a call that outlasted the longest pause.
  std::uint64_t count = 1;                   // Another host sends like samples as one.
};

// Time in which a thread waited for another of the run.
struct Wait {
  const profile::Frame* thread = nullptr;
  const profile::Frame* line = nullptr;  // Its innermost frame in scope, if it has one.
  const profile::Frame* call = nullptr;  // Where it waited, if that is out of scope.
  Duration weight{};
};

struct News {
  std::span<const Sample> samples;  // They live until the next poll, as do the waits.
  std::span<const Wait> waits;
  Duration away{};      // For which the job was stopped, as by Ctrl-Z. That time makes no target seem less active.
  bool goes_on = true;  // False once the subject has ended.
  bool is_abandoned = false;      // Nothing more is earned or paid in this slice.
  Duration lost{};                // Since the last poll: about the most that being profiled has held it up.
  bool has_outside_load = false;  // Its work comes from processes that are not profiled, and do not pause.
};

// What a slice did, over all its time.
struct Ending {
  Duration stopped{};      // The world stood still for this long ...
  Duration target_time{};  // ... and the targets ran for this long, summed over threads.
  profile::Mark mark = profile::Mark::kNone;
};

class Subject {
 public:
  virtual ~Subject() = default;

  // With no doses, a baseline.
  virtual void begin(std::vector<Dose> doses) = 0;
  // Lets the subject run until then, or less, and takes in its samples and visits.
  virtual News poll(Instant until) = 0;
  // The subject runs on with no speedup.
  virtual Ending end() = 0;
  // It runs on at full speed, and unsampled.
  virtual void let_go() = 0;
  // The same, until it is told otherwise. The visits of its own points are still counted.
  virtual void set_resting(bool is_resting) = 0;

  virtual Instant now() const = 0;
  virtual Meter& meter() = 0;
  virtual const Targets& targets() const = 0;
};

}  // namespace causal::run
