#include "runtime/sampling/call.h"

#include "runtime/sampling/sampler.h"
#include "runtime/sampling/signal.h"
#include "runtime/sampling/stack_sample.h"

namespace causal::runtime {
namespace {

using protocol::WaitClass;

delay::Site inside(delay::Site site) { return delay::site_of(static_cast<std::uint64_t>(site), 1); }

delay::Site site_of(const Thread& thread, const Caller& caller) {
  return site_in(thread, reinterpret_cast<std::uintptr_t>(caller.return_address), caller.frame);
}

}  // namespace

void count_frequent(Thread& thread, Frequent kind) {
  Throttle& throttle = thread.throttles[static_cast<int>(kind)];
  if (++throttle.calls < tuning::kCallsPerCheck) return;
  const Instant time = thread.account.accounted_until();
  const Duration least = kind == Frequent::kContentions ? tuning::kLeastTimePerContention : tuning::kLeastTimePerCall;
  // Skipped visits leave no stamps, and a slice needs some from every tick.
  const int ticks = kind == Frequent::kVisits ? 1 : tuning::kTicksSkipped;
  throttle = {.ticks_to_skip = time - throttle.since < tuning::kCallsPerCheck * least ? ticks : 0, .since = time};
  if (kind == Frequent::kContentions && throttle.ticks_to_skip > 0) process.ledger->health.lock_fights.add(1);
}

void cross(const Caller& caller, Frequent kind) {
  std::optional<Guard> guard = enter(caller.frame);
  if (!guard) return;
  settle_before_touching(*guard);
  count_frequent(guard->thread, kind);
  begin_stretch(*guard, site_of(guard->thread, caller));
}

Call::Call(const Caller& caller, Expect expect) : frame_(caller.frame) {
  std::optional<Guard> guard = enter(caller.frame, expect == Expect::kSpin ? State::kInSpinCall : State::kInCall);
  if (!guard) return;
  thread_ = &guard->thread;
  reclaim_signal_if_needed();
  site_ = site_of(*thread_, caller);
  began_ = settle_before_touching(*guard);
  guard->account.begin_call(inside(site_), expect == Expect::kOutsideWait);
  thread_->call_frame = frame_;
}

std::optional<EndedCall> Call::end() const {
  if (thread_ == nullptr || active_thread() != thread_ || !thread_->is_in_call() || thread_->call_frame != frame_)
    return std::nullopt;
  return std::optional<EndedCall>(std::in_place, *thread_, site_, began_, thread_->state == State::kInSpinCall);
}

EndedCall::EndedCall(Thread& thread, delay::Site site, Instant began, bool spun, const unwind::Registers* registers)
    : guard_(thread), site_(site), began_(began), registers_(registers) {
  if (!guard_.account.is_in_call()) guard_.account.begin_late_call();
  catch_up(guard_);
  time_ = guard_.account.end_call();
  if (spun) time_ = {.blocked = time_.on_cpu + time_.blocked};
}

std::optional<EndedCall> EndedCall::unannounced(const Caller& caller, const unwind::Registers* registers) {
  Thread* thread = active_thread();
  if (thread == nullptr || thread->sampling != Sampling::kOn || !thread->is_in_program()) return std::nullopt;
  return std::optional<EndedCall>(std::in_place, *thread, site_of(*thread, caller), thread->account.accounted_until(),
                                  false, registers);
}

void EndedCall::keep_last_wait() {
  const bool has_just_woken = guard_.account.accounted_until() - time_.woke < process.tick;
  waited_for_peer(time_.blocked - (has_just_woken ? time_.blocked_last : 0ns));
}

void EndedCall::waited_for_peer(Duration time) {
  time = std::min(time, time_.blocked);
  if (time <= 0ns) return;
  guard_.account.waited_for_peer(time);
  time_.blocked -= time;
}

// Time in the kernel, or waiting for something outside the run, belongs to the caller's line.
void EndedCall::charge(Duration time, WaitClass wait) {
  delay::Account& account = guard_.account;
  time = std::min(time, account.accounted_until() - account.terms().start);
  const Duration period = sampling_period(guard_.thread);
  const bool is_long = time >= period;
  const bool charged = !is_long && account.charge_call_by_rate(inside(site_), time);
  if (!is_long) {
    // Short calls are sampled too, once for each period that they add up to.
    guard_.thread.call_time_to_next_sample -= time;
    if (guard_.thread.call_time_to_next_sample > 0ns) return;
    guard_.thread.call_time_to_next_sample += scaled(period, 0.5 + guard_.thread.next_random());
  }
  const Duration weight = is_long ? time : period;
  const delay::Hit hit = take_sample(guard_, registers_ != nullptr ? *registers_ : unwind::current_registers(),
                                     {inside(site_), 0ns, weight, wait, true, time_.blocked > time_.on_cpu});
  if (!charged) account.ran_target(scaled(weight, hit.share));
  // A hold that would break the limit is cut short. The launcher knows that from the sample's weight.
  const Duration limit = process.orders->longest_pause;
  if (limit > 0ns && is_long)
    account.discount(std::max(scaled(weight, -hit.share * account.terms().speedup) - limit, 0ns));
}

// During slowdowns the launcher learns from these who waits for whom. Short waits are sampled once they add up.
void EndedCall::sample_wait_for_peer() {
  Thread& thread = guard_.thread;
  const delay::Account& account = guard_.account;
  // In a job, the slowdown may be another rank's.
  if (!account.terms().slows() && process.ledger->job_card.state.load() == protocol::JobCard::kUnused) return;
  thread.unsampled_waits += std::min(time_.blocked, account.accounted_until() - account.terms().start);
  if (thread.unsampled_waits < scaled(sampling_period(thread), 0.5 + thread.next_random()) ||
      account.accounted_until() < process.last_wait_sample.get() + tuning::kLeastTimePerWaitSample)
    return;
  process.last_wait_sample.set(account.accounted_until());
  take_sample(guard_, registers_ != nullptr ? *registers_ : unwind::current_registers(),
              {.weight = std::exchange(thread.unsampled_waits, 0ns), .in_call = true, .waited_for_peer = true});
}

void EndedCall::account_for(WaitClass wait) {
  delay::Account& account = guard_.account;
  if (blocked()) guard_.thread.children = 0;
  if (blocked() && wait == WaitClass::kNone) {
    account.waited_for_peer(time_.blocked);
    sample_wait_for_peer();
  } else {
    charge(time_.on_cpu + time_.blocked, wait);
  }
  if (blocked() && wait != WaitClass::kNone) {
    // It was earned while asleep, so a thread that this one has just preempted must not be credited with it.
    account.commit_as_of(time_.woke - tuning::kTimeToSwitch);
  } else {
    commit(guard_);
  }
}

}  // namespace causal::runtime
