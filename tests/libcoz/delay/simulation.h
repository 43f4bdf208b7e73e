// Runs threads' accounts through a simulated schedule, a microsecond at a time, each thread on a core of its own.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "delay/account.h"

namespace causal::delay {

struct Step {
  enum Kind { kWork, kTarget, kSleep, kPost, kWait, kVisit } kind;
  int amount = 0;  // Microseconds, or the number of a semaphore.
};

class Simulation {
 public:
  static constexpr Duration kTick = 1us;

  Simulation(const std::vector<std::vector<Step>>& programs, double speedup, Duration period, unsigned seed = 1)
      : period_(period), random_(seed) {
    for (const std::vector<Step>& program : programs) {
      Thread& thread = threads_.emplace_back();
      thread.program = program;
      thread.account.open(*clock_, *rates_, now_, 0ns, site(threads_.size() - 1, 0));
      thread.account.set_period(period);
      thread.account.set_terms({SliceId{1}, speedup});
      thread.to_sample = next_gap();
    }
  }

  // As the launcher would learn it: the stretch after this step of this thread is all target.
  void teach_rate(std::size_t thread, std::size_t step) {
    Rate& rate = rates_->rates[RateTable::first_place(site(thread, step))];
    rate.site.set(site(thread, step));
    rate.known_bands.set(~0U);
    rate.slice.set(SliceId{1});
    for (auto& share : rate.shares) share.set(1);
  }

  void run(Duration time) {
    for (const Instant end = now_ + time; now_ < end;) {
      now_ += kTick;
      for (std::size_t id = 0; id < threads_.size(); ++id) advance(id);
      largest_step_back_ = std::max(largest_step_back_, last_stopped_ - clock_->stopped());
      last_stopped_ = clock_->stopped();
    }
  }

  // Virtual microseconds for each visit.
  double cost() const { return ratio(visits_.back() - visits_.front(), 1us) / static_cast<double>(visits_.size() - 1); }
  const std::vector<Instant>& visits() const { return visits_; }
  Duration stopped() const { return clock_->stopped(); }
  Duration paused(std::size_t thread) const { return threads_[thread].paused; }
  Duration largest_step_back() const { return largest_step_back_; }

 private:
  struct Thread {
    std::vector<Step> program;
    Account account;
    std::size_t step = 0;
    int done = 0;
    bool in_call = false;
    Duration to_sample{}, paused{};
  };

  static Site site(std::size_t thread, std::size_t step) { return site_of(thread, step); }
  Duration next_gap() { return scaled(period_, std::uniform_real_distribution(0.9, 1.1)(random_)); }

  void pause(Thread& thread) {
    thread.account.begin_pause();
    thread.account.ran_until(now_);
    thread.account.end_pause(0ns);
    thread.paused += kTick;
  }

  void work(Thread& thread, const Step& step) {
    if (thread.account.debt() >= kTick && thread.to_sample <= 0ns) return pause(thread);
    if (thread.to_sample <= 0ns) thread.to_sample += next_gap();
    thread.account.ran_until(now_);
    ++thread.done;
    if ((thread.to_sample -= kTick) > 0ns) return;
    thread.account.sampled(period_, step.kind == Step::kTarget ? Finding::kInTarget : Finding::kElsewhere);
    thread.account.commit();
    thread.account.publish_forecast();
  }

  // Returns true when the step is over. Each takes at least a tick.
  bool call(Thread& thread, const Step& step) {
    Account& account = thread.account;
    if (!thread.in_call) {
      account.commit();
      if (account.debt_with_forecast() >= kTick) return pause(thread), false;
      account.commit();
      account.begin_call({}, false);
      thread.in_call = true;
    }
    const bool is_blocked = step.kind == Step::kSleep ? ++thread.done < step.amount
                                                      : step.kind == Step::kWait && semaphores_[step.amount] == 0;
    is_blocked ? account.blocked_until(now_) : account.ran_until(now_);
    if (is_blocked) return false;
    const CallTime time = account.end_call();
    thread.in_call = false;
    if (step.kind == Step::kWait) --semaphores_[step.amount], account.waited_for_peer(time.blocked);
    if (step.kind == Step::kPost) ++semaphores_[step.amount];
    if (step.kind == Step::kVisit) visits_.push_back(now_ - account.paid());
    return true;
  }

  void advance(std::size_t id) {
    Thread& thread = threads_[id];
    const Step& step = thread.program[thread.step];
    const bool is_work = step.kind == Step::kWork || step.kind == Step::kTarget;
    if (is_work) work(thread, step);
    if (is_work ? thread.done < step.amount : !call(thread, step)) return;
    if (!is_work) {
      thread.account.begin_stretch(site(id, thread.step));
      thread.account.publish_forecast();
    }
    thread.step = (thread.step + 1) % thread.program.size();
    thread.done = 0;
  }

  std::unique_ptr<WorldClock> clock_ = std::make_unique<WorldClock>();
  std::unique_ptr<RateTable> rates_ = std::make_unique<RateTable>();
  Duration period_;
  std::mt19937 random_;
  std::vector<Thread> threads_;
  int semaphores_[4] = {};
  Instant now_{1s};
  std::vector<Instant> visits_;
  Duration last_stopped_{}, largest_step_back_{};
};

}  // namespace causal::delay
