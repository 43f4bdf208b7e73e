// One launcher's time with a runtime, through the shared memory. It reads no clock.
// Whatever the program may have written is copied, then checked.
#pragma once

#include <vector>

#include "protocol/layout.h"
#include "run/rate_learner.h"
#include "run/subject.h"

namespace causal::run {

class Session {
 public:
  // Joins: withdraws what an earlier launcher ordered, and switches sampling on.
  Session(protocol::Orders& orders, protocol::Ledger& ledger, Targets& targets, Instant time);
  ~Session() { let_go(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  protocol::Orders& orders() { return orders_; }
  protocol::Ledger& ledger() { return ledger_; }

  // At most protocol::Slice::kMostTargets of them. A sample in several targets takes the first one's dose.
  // `wire` is as in delay::Terms.
  void begin_slice(std::vector<Dose> doses, Instant time, Duration wire = 0ns);
  Ending end_slice(Instant time);
  double speedup() const { return terms_.speedup; }

  // Delays stop soon unless this is called again. In a long slice it passes on what has been learned of the targets.
  void keep_alive(Instant time);
  // Whether it was called too late, so that threads have stopped pausing.
  bool has_lapsed(Instant time) const { return wanted_ != protocol::Attention::kDormant && time > valid_until_; }
  void set_resting(bool is_resting, Instant time);
  // Delays and samples stop, until another session joins.
  void let_go();

  // About the most that the pauses of all slices so far have held the program up. It needs Orders::counts_pauses.
  Duration lost_to_pauses(Instant time) const;

  // Forgives every debt, and lets no more arise until the next slice. The runtime may do that too.
  void abandon_slice() { ledger_.abandoned_slice.set(terms_.slice); }
  bool is_slice_abandoned() const { return ledger_.abandoned_slice.get() == terms_.slice; }

  // Those that have arrived since the last call. They live until the next.
  std::vector<protocol::Sample>& take_samples();
  std::uint64_t lost_samples() const { return lost_samples_; }
  void learn(const protocol::Sample& sample, std::span<const TargetId> targets) { rates_.add(sample, targets); }

 private:
  void publish(Instant time);
  void renew(Instant time);

  protocol::Orders& orders_;
  protocol::Ledger& ledger_;
  Targets& targets_;
  RateLearner rates_;
  delay::Terms terms_;
  std::vector<Dose> doses_;
  Duration target_time_before_{}, paused_before_{}, lost_before_{};  // When the slice began.
  protocol::Attention wanted_ = protocol::Attention::kSampling;
  Instant published_, valid_until_;
  std::vector<protocol::Sample> samples_;
  std::uint64_t samples_read_;
  std::uint64_t samples_written_before_ = 0;
  std::uint64_t lost_samples_ = 0;
};

// By how much a time in the shared memory has grown. The program can write anything there.
inline Duration growth(Duration before, Duration after) {
  return before >= 0ns && after >= before ? after - before : 0ns;
}

}  // namespace causal::run
