// Counts the visits to a few places of a running program, in short windows.
#pragma once

#include "run/local/local_program.h"
#include "run/recent_stacks.h"
#include "run/recorder.h"

namespace causal::run {

struct PlaceTrial {
  enum class Outcome { kUntried, kFit, kTooFrequent, kTooRare, kGone, kTooManyCopies };

  BusyPlace place;
  std::vector<protocol::CodeAddress> addresses;
  Outcome outcome = Outcome::kUntried;
  double visits_per_second = 0;  // Of one that is too frequent, it is the least that it can be ...
  bool is_rate_exact = false;    // ... until it has been compared with one that is not.
  double variation = 0;          // Of that rate from moment to moment: its standard deviation over its mean.
  double trap_share = 0;         // Of the threads' time, while it was counted.
  std::string stands_in_for;     // A place that is too frequent, within which this one is reached.
};

// Each method returns false once the program is over, and keeps what was seen until then.
class PointTrials {
 public:
  PointTrials(LocalProgram& program, Recorder& recorder) : program_(program), recorder_(recorder) {}

  // How long to wait for a place that does not run: as long as a stall may last, or only until the program has worked.
  enum class Patience { kForStalls, kForWork };

  // For at least that long. Their addresses must fit the free registers. One that proves too frequent is dropped
  // within milliseconds, and the others start again.
  bool judge(std::vector<PlaceTrial*> trials, Duration least, Patience patience);
  // Counts a frequent place alone, for a moment.
  bool weigh(PlaceTrial& frequent);
  // Counts both for a moment, in which the traps of the first slow the program. If the second slows alike, it follows
  // the work and not the clock, and so stands in for the first, and tells its rate.
  bool compare(PlaceTrial& frequent, PlaceTrial& fit);

 private:
  class Window;

  LocalProgram& program_;
  Recorder& recorder_;
  unsigned points_used_ = 0;
};

}  // namespace causal::run
