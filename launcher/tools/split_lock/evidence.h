// Weighs samples as evidence of split locks.
//
// A timer interrupt waits for a locked instruction to end, so its sample lands on the next one. The registers then
// prove a split only if that lock was surely the last thing to run, and left its address alone. Any other suspect is
// watched with a breakpoint, and is accused only when an execution is seen to split.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tools/split_lock/breakpoint.h"
#include "tools/split_lock/callers.h"
#include "tools/split_lock/findings.h"
#include "tools/split_lock/lock_finder.h"

namespace causal::split_lock {

class Evidence {
 public:
  Evidence(Method method, const counters::AddressSpaces& spaces, ChainParts chains = {})
      : method_(method), spaces_(spaces), callers_(chains, spaces, locator_) {}

  // Returns the instruction, if the sample is known by now to be of a split lock.
  std::optional<counters::CodePoint> add(const counters::Sample& sample, std::chrono::nanoseconds time,
                                         std::uint64_t weight);

  // Reads the breakpoints.
  void poll();

  std::vector<Finding> findings();
  counters::Locator& locator() { return locator_; }

  // Samples in code that could not be decoded, or at a lock whose address was never learnt.
  std::uint64_t unexamined() const;

  // The confirmed samples of each thread and CPU.
  std::map<counters::Place, Tally> hits() const;

 private:
  struct Suspect {
    const LockedAccess* access = nullptr;
    bool confirmed = false;
    std::uint64_t samples = 0;
    std::uint64_t splitting_samples = 0;  // Whose registers, for what they are worth, showed a split.
    std::map<counters::Place, Tally> places;
    std::map<std::vector<counters::CodePoint>, std::uint64_t> chains;
    std::vector<Operand> operands;

    std::optional<Breakpoint> breakpoint;
    std::chrono::nanoseconds watched_since{};
    pid_t watched_thread = 0;
    std::uint64_t next_watch = 1;  // At this many samples.
    bool cleared = false;          // It was watched, and did not split.
  };

  Suspect& charge(const counters::CodePoint& point, const LockedAccess* access, const counters::Sample& sample,
                  std::uint64_t weight);
  void confirm(Suspect& suspect, pid_t process, counters::Address operand);
  void watch(Suspect& suspect, const counters::Sample& sample, std::chrono::nanoseconds time, counters::Address code);
  void read_breakpoint(Suspect& suspect);

  Method method_;
  const counters::AddressSpaces& spaces_;
  counters::Locator locator_;
  LockFinder finder_{locator_};
  Callers callers_;
  std::map<counters::CodePoint, Suspect> suspects_;
  std::uint64_t unreadable_ = 0;
};

}  // namespace causal::split_lock
