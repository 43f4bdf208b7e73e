// What a thread knows of its waits that no wrapper announces: inline futexes and spin loops. Pure.
//
// Such a wait pays debts, as any wait for another thread does. But it is noticed late, and the charge that it should
// meet may come later still. So time that found no debt to pay is banked for a moment.
#pragma once

#include <algorithm>

#include "delay/tuning.h"

namespace causal::delay {

class UnseenWaits {
 public:
  // Where the thread stands.
  struct Moment {
    Instant time;
    Duration cpu_time{};
    Duration period{};
  };

  // `unspent` is the part of the wait that paid for nothing.
  void blocked(const Moment& now, Duration unspent) {
    note_wait(now);
    if (now.cpu_time - cpu_time_at_wake_ < 2 * now.period) bank(now, unspent, true);
    cpu_time_at_wake_ = now.cpu_time;
  }

  void sampled(const Moment& now, bool is_spinning, Duration unspent) {
    blend(spin_changes_, is_spinning != was_spinning_);
    if (is_spinning && !was_spinning_) note_wait(now);
    was_spinning_ = is_spinning;
    if (is_spinning) bank(now, unspent, spins_briefly());
  }

  void saw_announced_wait() { blend(unseen_share_, false); }

  // `spend(banked, until)` pays for what the world had stopped by then, and returns what is left.
  template <class Spend>
  void spend_banked(Instant time, Spend spend) {
    if (banked_ == 0ns) return;
    banked_ = spend(banked_, banked_until_);
    if (time >= banked_until_) banked_ = 0ns;
  }

  bool has_banked() const { return banked_ > 0ns; }
  // Small debts may stand. A pause after each charge would shift the other thread's rounds by the same amount each
  // time, and so lock them to this one's samples.
  bool lets_debts_stand(Duration cpu_time) const { return cpu_time < lenient_until_; }
  bool are_most_waits() const { return unseen_share_ > 0.5F; }
  bool spins_briefly() const { return spin_changes_ > tuning::kBriefSpins; }
  // They are matched with charges to within a few periods, which must be short beside a slice.
  bool need_dense_samples(Duration cpu_time) const { return are_most_waits() || cpu_time < dense_until_; }

 private:
  static void blend(float& average, bool value) { average += (static_cast<float>(value) - average) / 16; }

  void note_wait(const Moment& now) {
    blend(unseen_share_, true);
    dense_until_ = now.cpu_time + tuning::kDenseAfterUnseenWait;
  }

  void bank(const Moment& now, Duration unspent, bool is_brief) {
    const Duration few_periods = tuning::kBankedPeriods * now.period;
    if (is_brief) lenient_until_ = now.cpu_time + few_periods;
    banked_ = std::min(banked_ + unspent, is_brief ? few_periods : now.period);
    // A long spin ends half a period after its last sample, on average.
    banked_until_ = now.time + (is_brief ? few_periods : now.period / 2);
  }

  Duration banked_{};
  Instant banked_until_;
  Duration lenient_until_{}, dense_until_{}, cpu_time_at_wake_{};  // In CPU time.
  float unseen_share_ = 0;                                         // Of recent waits.
  float spin_changes_ = 0;  // Share of recent samples that began or ended a spin.
  bool was_spinning_ = false;
};

}  // namespace causal::delay
