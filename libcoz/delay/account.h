// One thread's delay accounting. It is told what the thread did and when, and says how long it must pause.
//
// `paid` is the part of the world's stopped time that this thread has earned by running the target, or has sat out.
// The thread's own virtual time is real time less `paid`. Pure: it reads no clock and makes no system call.
//
// The thread is in one of three states, which says what its time means:
//
//                begin_pause               begin_call
//     pausing  <-------------  running  -------------->  in a call
//              ------------->           <--------------
//                 end_pause                 end_call
//
// Whenever the runtime is entered, it takes the same steps in this order: tell the time that has passed, `commit`,
// pause for the `debt`, and `begin_stretch`.
#pragma once

#include "delay/unseen_waits.h"
#include "delay/world_clock.h"

namespace causal::delay {

// What holds for one slice of a run.
struct Terms {
  SliceId slice{};
  // The largest of its targets'. Time in the others counts in proportion. A negative one is a real slowdown: a thread
  // that runs a target falls into debt by itself, and the others owe nothing.
  double speedup = 0;
  Instant start;
  Duration forgiven{};  // The world's stopped time at `start`. Older debts are dropped.
  Duration wire{};      // So much of each wait for another host is slowed too, as the time that a message takes.

  bool slows() const { return speedup < 0; }
};

// Where a sample fell.
struct Hit {
  double share = 0;  // The speedup of its target, as a share of the slice's. Zero outside every target.
  bool is_spinning = false;
};

struct CallTime {
  Duration on_cpu{};
  Duration blocked{};
  Duration blocked_last{};  // The last of its absences, which ended at `woke`.
  Instant woke;
};

class Account {
 public:
  void open(WorldClock& clock, const RateTable& rates, Instant now, Duration paid, Site site);
  void set_period(Duration period) { period_ = period; }
  void set_terms(const Terms& terms);

  const Terms& terms() const { return terms_; }
  Duration period() const { return period_; }
  Duration paid() const { return paid_; }
  Instant accounted_until() const { return cursor_; }
  Duration cpu_time() const { return cpu_time_; }
  Site site() const { return site_; }
  Duration age() const { return age_; }
  bool is_in_call() const { return activity_ == Activity::kInCall || activity_ == Activity::kInLateCall; }
  const UnseenWaits& unseen_waits() const { return unseen_; }

  // Every moment is told once, in order, by one of these three.
  void ran_until(Instant time);
  void preempted_until(Instant time);
  void blocked_until(Instant time);

  // Off the CPU outside any wrapped call, for a reason that the kernel did not tell.
  void absent_until(Instant time);
  // Blocked by a device outside any wrapped call.
  void stalled_until(Instant time) { cursor_ = std::max(cursor_, time); }

  // The program stood still for the last `time` that it ran, while a sample was delivered. Its stretch is no older for
  // that, or the time would count for whatever runs first in a stretch.
  void stood_still(Duration time) { age_ -= std::clamp(time, 0ns, age_); }
  // A sample that stands for `weight` of CPU time.
  void sampled(Duration weight, Hit hit);

  // The profiler's own time, which is taken off the virtual clock.
  void discount_until(Instant time) { discount(advance(time)); }
  void discount(Duration time) { paid_ += time; }

  // Makes what this thread has earned known to the others, and withdraws its forecast.
  void commit() { commit_as_of(cursor_); }
  void commit_as_of(Instant time);
  bool has_earnings_to_commit() const {
    return uncommitted_target_time_ > (terms_.slows() ? tuning::kLeastHoldsToCommit : 0ns);
  }
  // Tells the others what the thread expects to earn before its next sample.
  void publish_forecast();
  void begin_stretch(Site site) { site_ = site, age_ = 0ns, publish_forecast(); }

  // What the thread owes. Before it touches another thread, it must also wait for what others are earning now.
  Duration debt();
  Duration debt_with_forecast();

  // In between, time on the CPU pays.
  void begin_pause() { activity_ = Activity::kPausing; }
  void end_pause(Duration overpaid);
  // Time that was sat out beyond the debt. It pays for later debts of this slice, and is no other thread's concern.
  void prepay(Duration time) { prepaid_ += time; }

  // In between, time is only measured: what it means depends on how the call ends.
  void begin_call(Site site, bool outside_wait_expected);
  CallTime end_call();
  // Counts only the blocking from here on, for a call that was not announced.
  void begin_late_call() { activity_ = Activity::kInLateCall, call_ = {}; }

  // The call waited for another profiled thread, which pays debt one for one.
  void waited_for_peer(Duration waited);
  // The call's own time. True if it was charged by rate; if not, its samples must be given to `ran_target`.
  bool charge_call_by_rate(Site site, Duration time);
  void ran_target(Duration time);

  // COZ_PRE_BLOCK and COZ_POST_BLOCK. In between nothing is owed or forgiven, whatever waits are seen there, so that
  // the program's word on who ended the wait is the only one.
  void begin_announced_wait();
  void end_announced_wait(bool ended_by_peer);

  bool has_earned() const { return earned_in_ == terms_.slice; }

 private:
  enum class Activity : std::uint8_t { kRunning, kPausing, kInCall, kInLateCall };

  Duration advance(Instant time);
  Duration forgive(Duration waited, Duration up_to);
  void hold_for_sample(Duration target_time);
  Duration forecast_at(Instant time) const;
  UnseenWaits::Moment moment() const { return {cursor_, cpu_time_, period_}; }
  const Rate* stretch_rate() const;
  Bands bands_by_rate(const Rate& rate) const;
  int last_young_band() const { return band_of(period_ * 5 / 2); }

  WorldClock* clock_ = nullptr;
  const RateTable* rates_ = nullptr;
  Terms terms_;
  Duration period_{};
  Activity activity_ = Activity::kRunning;
  Instant cursor_;
  Duration cpu_time_{};
  Duration paid_{};
  Duration prepaid_{};
  Duration uncommitted_target_time_{};
  Duration sampled_in_slowed_{};  // Target time that no hold has matched yet.
  SliceId earned_in_{};
  std::uint64_t forecast_ticket_ = 0;

  Site site_{};
  Duration age_{};
  CallTime call_;
  std::optional<Instant> announced_at_;  // Virtual time.
  UnseenWaits unseen_;
};

}  // namespace causal::delay
