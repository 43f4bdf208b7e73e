#include "sampling/call.h"

#include "sampling/pause.h"
#include "sampling/signal.h"
#include "sampling/stack_sample.h"

namespace causal::runtime {
namespace {

using session::WaitClass;

// Accounting takes about 100 ns a call, so this keeps it under about 3% of a thread's time.
constexpr int kCallsPerCheck = 32;
constexpr Duration kLeastTimePerCall = 4us;
// Time spent with a contended lock held delays other threads too, and makes the contention worse.
constexpr Duration kLeastTimePerContention = 100us;
constexpr int kTicksSkipped = 8;
constexpr Duration kTimeToSwitch = 20us;

delay::Site inside(delay::Site site) { return delay::site_of(static_cast<std::uint64_t>(site), 1); }

delay::Site site_of(const Thread& thread, const Caller& caller) {
  return site_in(thread, reinterpret_cast<std::uintptr_t>(caller.return_address), caller.frame);
}

}  // namespace

void count_frequent(Thread& thread, Frequent kind) {
  Throttle& throttle = thread.throttles[static_cast<int>(kind)];
  if (++throttle.calls < kCallsPerCheck) return;
  const Instant time = thread.account.accounted_until();
  const Duration least = kind == Frequent::kContentions ? kLeastTimePerContention : kLeastTimePerCall;
  // Skipped visits leave no stamps, and a slice needs some from every tick.
  const int ticks = kind == Frequent::kVisits ? 1 : kTicksSkipped;
  throttle = {.ticks_to_skip = time - throttle.since < kCallsPerCheck * least ? ticks : 0, .since = time};
  if (kind == Frequent::kContentions && throttle.ticks_to_skip > 0) process.ledger->health.lock_fights.add(1);
}

void cross(const Caller& caller, Frequent kind) {
  Thread* thread = enter(caller.frame);
  if (thread == nullptr) return;
  settle_before_touching(*thread);
  count_frequent(*thread, kind);
  resume(*thread, site_of(*thread, caller));
}

bool Call::begin(const Caller& caller, Expect expect) {
  thread_ = enter(caller.frame);
  if (thread_ == nullptr) return false;
  reclaim_signal_if_needed();
  site_ = site_of(*thread_, caller);
  began_ = settle_before_touching(*thread_);
  thread_->account.begin_call(inside(site_), expect == Expect::kOutsideWait);
  thread_->call_spins = expect == Expect::kSpin;
  thread_->call = frame_ = caller.frame;
  leave(*thread_);
  return true;
}

bool Call::begin_late(const Caller& caller) {
  thread_ = enter(caller.frame);
  if (thread_ == nullptr) return false;
  site_ = site_of(*thread_, caller);
  began_ = thread_->account.accounted_until();
  thread_->account.begin_late_call();
  thread_->call_spins = false;
  thread_->call = frame_ = caller.frame;
  return true;
}

bool Call::end_unannounced(const unwind::Registers& registers) {
  if (!begin_late({reinterpret_cast<void*>(registers.pc), reinterpret_cast<void*>(registers.sp)}) || !end())
    return false;
  registers_ = &registers;
  const bool has_just_woken = thread_->account.accounted_until() - time_.woke < process.tick;
  waited_for_peer(time_.blocked - (has_just_woken ? time_.blocked_last : 0ns));
  return true;
}

void Call::waited_for_peer(Duration time) {
  time = std::min(time, time_.blocked);
  if (time <= 0ns) return;
  thread_->account.waited_for_peer(time);
  time_.blocked -= time;
}

bool Call::end() {
  if (active_thread() != thread_ || thread_->call != frame_) return false;
  thread_->busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  catch_up(*thread_);
  thread_->call = nullptr;
  time_ = thread_->account.end_call();
  if (thread_->call_spins) time_ = {.blocked = time_.on_cpu + time_.blocked};
  thread_->call_spins = false;
  return true;
}

// Time in the kernel, or waiting for something outside the run, belongs to the caller's line.
void Call::charge(Duration time, WaitClass wait) {
  delay::Account& account = thread_->account;
  time = std::min(time, account.accounted_until() - account.terms().start);
  const Duration period = sampling_period(*thread_);
  const bool is_long = time >= period;
  const bool charged = !is_long && account.charge_call_by_rate(inside(site_), time);
  if (!is_long) {
    // Short calls are sampled too, once for each period that they add up to.
    thread_->call_time_to_next_sample -= time;
    if (thread_->call_time_to_next_sample > 0ns) return;
    thread_->call_time_to_next_sample += scaled(period, 0.5 + thread_->next_random());
  }
  const Duration weight = is_long ? time : period;
  const delay::Finding finding =
      take_sample(*thread_, registers_ != nullptr ? *registers_ : unwind::current_registers(),
                  {inside(site_), 0ns, weight, wait, true, time_.blocked > time_.on_cpu});
  if (finding == delay::Finding::kInTarget && !charged) account.ran_target(weight);
}

void Call::account_for(WaitClass wait) {
  delay::Account& account = thread_->account;
  if (blocked()) thread_->children = 0;
  if (blocked() && wait == WaitClass::kNone) {
    account.waited_for_peer(time_.blocked);
  } else {
    charge(time_.on_cpu + time_.blocked, wait);
  }
  if (blocked() && wait != WaitClass::kNone) {
    // It was earned while asleep, so a thread that this one has just preempted must not be credited with it.
    account.commit_as_of(time_.woke - kTimeToSwitch);
  } else {
    commit(*thread_);
  }
}

void Call::finish(WaitClass wait) {
  account_for(wait);
  if (blocked() && wait != WaitClass::kNone) {
    pay_asleep(*thread_, time_.blocked);
  } else {
    pay(*thread_);
  }
  resume();
}

}  // namespace causal::runtime
