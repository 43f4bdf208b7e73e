// Waits for other threads, for signals and for timers.
#include <threads.h>

#include <cerrno>

#include "runtime/hooks/rules.h"

namespace causal::runtime::rule {
namespace {

using protocol::WaitClass;

WaitClass timeout_if(bool timed_out) { return timed_out ? WaitClass::kTimeout : WaitClass::kNone; }

// `deadline(began)` is read only after a sleep that succeeded, when its argument is known to be readable.
template <class Deadline>
long timed_sleep(Next& next, const Arguments& arguments, const Caller& caller, Deadline deadline) {
  const auto ended_by = [&](long result, EndedCall& call) {
    if (static_cast<int>(result) != 0 && was_signalled_by_run(call.began())) return WaitClass::kNone;
    if (static_cast<int>(result) == 0 && call.guard().thread.pace.sleeps(call.began(), deadline(call.began())))
      process.ledger->paced_wakes.add(1);
    return WaitClass::kSleep;
  };
  return around(next, arguments, caller, ended_by, Call::Expect::kOutsideWait);
}

// A program that sleeps until a deadline computes the length first, so a pause before the call would move the deadline.
template <class Length>
long sleep_for(Next& next, const Arguments& arguments, const Caller& caller, Length length) {
  if (active_thread() == nullptr) return next(arguments);
  const Instant called = now();
  return timed_sleep(next, arguments, caller, [&](Instant) { return called + length(); });
}

}  // namespace

long wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(next, arguments, caller, [](long, EndedCall&) { return WaitClass::kNone; });
}

long pthread_timed_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(next, arguments, caller,
                [](long result, EndedCall&) { return timeout_if(static_cast<int>(result) == ETIMEDOUT); });
}

long c11_timed_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(next, arguments, caller,
                [](long result, EndedCall&) { return timeout_if(static_cast<int>(result) == thrd_timedout); });
}

long errno_timed_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(next, arguments, caller, [](long result, EndedCall&) {
    return timeout_if(static_cast<int>(result) == -1 && errno == ETIMEDOUT);
  });
}

long signal_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(next, arguments, caller,
                [](long, EndedCall& call) { return timeout_if(!was_signalled_by_run(call.began())); });
}

long send_signal(Next& next, const Arguments& arguments, const Caller& caller) {
  cross(caller, Frequent::kWakes);
  if (process.ledger != nullptr) process.ledger->last_signal_sent.set(now());
  return next(arguments);
}

long spin(Next& next, const Arguments& arguments, const Caller& caller) {
  return around(
      next, arguments, caller, [](long, EndedCall&) { return WaitClass::kNone; }, Call::Expect::kSpin);
}

long frequent_wait(Next& next, const Arguments& arguments, const Caller& caller, Frequent kind) {
  // A lock that comes this way while locks are being skipped is a contended one.
  if (Thread* thread = active_thread())
    count_frequent(*thread, is_skipping(*thread, kind) ? Frequent::kContentions : kind);
  return around(next, arguments, caller, [&](long, EndedCall& call) {
    if (kind == Frequent::kLocks && call.blocked_for() < tuning::kBriefWait)
      process.ledger->health.brief_lock_waits.add(1);
    return WaitClass::kNone;
  });
}

long spin_lock(Next& next, const Arguments& arguments, const Caller& caller) {
  if (Thread* thread = active_thread()) count_frequent(*thread, Frequent::kLocks);
  return spin(next, arguments, caller);
}

long sleep(Next& next, const Arguments& arguments, const Caller& caller) {
  return sleep_for(next, arguments, caller, [&] { return std::chrono::seconds(arguments.get<unsigned>(0)); });
}

long usleep(Next& next, const Arguments& arguments, const Caller& caller) {
  return sleep_for(next, arguments, caller, [&] { return std::chrono::microseconds(arguments.get<unsigned>(0)); });
}

long nanosleep(Next& next, const Arguments& arguments, const Caller& caller) {
  return sleep_for(next, arguments, caller, [&] { return to_duration(*arguments.get<timespec*>(0)); });
}

long clock_nanosleep(Next& next, const Arguments& arguments, const Caller& caller) {
  const auto time = [&] { return to_duration(*arguments.get<timespec*>(2)); };
  if ((arguments.get<int>(1) & TIMER_ABSTIME) == 0) return sleep_for(next, arguments, caller, time);
  // Only differences between deadlines matter, so their clock does not.
  return timed_sleep(next, arguments, caller, [&](Instant) { return Instant(time()); });
}

}  // namespace causal::runtime::rule
