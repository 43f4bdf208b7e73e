// A job of several ranks, as its recorder sees it: one on MPI, or a simulated one.
#pragma once

#include "run/subject.h"

namespace causal::run {

// Each rank runs it by its own clock, from when the order arrives.
struct JobSlice {
  std::vector<Dose> doses;  // Real slowdowns, of which each rank takes those that it has.
  Duration lead_in{};
  Duration window{};
  bool slows_wire = false;  // The time that messages take is slowed as well.
};

struct JobOutcome {
  News before;     // The samples since the last slice ...
  Duration gap{};  // ... and the time since then.
  News during;
  Duration length{};
  std::vector<profile::Throughput> points;  // Summed over the ranks. Those that were too slow are left out.
  std::map<std::string, Duration>
      intervals;            // For each point that is being reached: between visits, on its slowest rank.
  double slowed_share = 0;  // Of the time, in which slowed targets ran, summed over threads.
  profile::Mark mark = profile::Mark::kNone;
  bool goes_on = true;  // False once any rank has ended.
};

class Job {
 public:
  virtual ~Job() = default;

  // The samples live until the next call. The doses stay until then, unless that takes long.
  virtual JobOutcome run(const JobSlice& slice) = 0;

  virtual Instant now() const = 0;
  virtual const Targets& targets() const = 0;
};

}  // namespace causal::run
