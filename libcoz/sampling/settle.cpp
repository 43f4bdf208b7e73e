#include "sampling/settle.h"

#include <sys/resource.h>

#include "sampling/stack_sample.h"

namespace causal::runtime {
namespace {

// Less than this is carried forward: it is about what a pause overshoots by.
constexpr Duration kLeastPause = 200ns;
// Going to sleep and waking again take about this much of a CPU.
constexpr Duration kLeastNap = 15us;
constexpr Duration kLongestCommit = 600ns;
constexpr Duration kTimerSlack = 50us;

// Whether the thread has waited for a disk since the last call, as in a fault on a mapped file.
bool waited_for_device(Thread& thread) {
  rusage usage;
  if (kernel(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) return false;
  const long before = thread.device_waits;
  thread.device_waits = usage.ru_majflt + usage.ru_inblock;
  return thread.device_waits != before;
}

void read_switches(Thread& thread) {
  delay::Account& account = thread.account;
  bool asked = thread.call != nullptr;
  bool device = false;
  thread.events.switches().drain([&](const SwitchLog::Absence& absence) {
    ++thread.switches;
    thread.on_cpu_since = absence.until;
    account.ran_until(absence.from);
    if (absence.preempted) return account.preempted_until(absence.until);
    if (!asked) device = waited_for_device(thread);
    asked = true;
    if (!device) return account.blocked_until(absence.until);
    account.stalled_until(absence.until);
    record_unattributed(thread, absence.until - absence.from);
  });
}

void read_cpu_clock(Thread& thread, Instant time) {
  const Duration unread = time - thread.account.accounted_until();
  if (unread < (thread.call != nullptr ? 4us : 40us)) return;  // Too short for a wait that is worth a system call.
  const Duration cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const Duration absent = std::min((time - thread.cpu_clock_read) - (cpu - thread.cpu_clock), unread);
  thread.cpu_clock_read = time;
  thread.cpu_clock = cpu;
  if (absent < 2us) return;
  // When it was away is not known. Taken first, the absence pays for what others earned, and its own earnings add to
  // that.
  thread.account.absent_until(thread.account.accounted_until() + absent);
}

void follow_orders(Thread& thread, Instant time) {
  const session::Orders& orders = *process.orders;
  const delay::Terms& current = orders.current_slice().terms;
  if (time > orders.valid_until.get()) {
    thread.account.set_terms({.start = time, .forgiven = process.ledger->clock.stopped()});
  } else if (current.slice != thread.account.terms().slice) {
    thread.account.set_terms(current);
  }
}

// Nothing is owed in a baseline unless the profiler's own time was discounted, and no slice stops the world for longer
// than it has lasted. The bound keeps a program that scribbles on the clock from pausing for ever.
Duration bounded(const Thread& thread, Duration debt) {
  const delay::Account& account = thread.account;
  const Duration paid = account.paid() - account.terms().forgiven;
  return std::min(debt, 2 * (account.accounted_until() - account.terms().start) + process.tick - paid);
}

template <class Debt>
void pause_while_owing(Thread& thread, Debt debt) {
  delay::Account& account = thread.account;
  Duration owed = bounded(thread, debt());
  if (owed < kLeastPause) return;
  const delay::SliceId slice = account.terms().slice;
  const Instant give_up = account.accounted_until() + 10s;
  account.begin_pause();
  Duration goal{};
  do {
    goal = account.paid() + owed;
    thread.ignored_samples = 0;
    relax();
    catch_up(thread);
    owed = bounded(thread, debt());
  } while (owed > 0ns && account.terms().slice == slice && account.accounted_until() < give_up);
  account.end_pause(std::max(account.paid() - std::max(goal, process.ledger->clock.stopped()), 0ns));
}

}  // namespace

Instant catch_up(Thread& thread) {
  Instant time = now();
  if (!thread.events.is_open()) read_cpu_clock(thread, time);
  for (; thread.events.switches().has_news(); time = now()) read_switches(thread);
  thread.account.ran_until(time);
  follow_orders(thread, time);
  return time;
}

// That takes a cache line from the threads that poll the clock. No baseline has this cost, so it would count as a loss.
void commit(Thread& thread) {
  delay::Account& account = thread.account;
  const bool writes = account.has_earnings_to_commit();
  account.commit();
  if (writes) account.discount_until(std::min(now(), account.accounted_until() + kLongestCommit));
}

Instant settle_before_touching(Thread& thread) {
  delay::Account& account = thread.account;
  const Instant time = catch_up(thread);
  process.ledger->notice_silent_points(time, time - account.paid());
  commit(thread);
  pause_while_owing(thread, [&] { return account.debt_with_forecast(); });
  account.commit();  // Whoever this thread wakes is credited up to the clock, so the clock must include this pause.
  return account.accounted_until();
}

void pay(Thread& thread) {
  pause_while_owing(thread, [&] { return thread.account.debt(); });
}

void pay_exactly(Thread& thread, Duration time) {
  delay::Account& account = thread.account;
  const Duration end = account.cpu_time() + time;
  pause_while_owing(thread, [&] { return end - account.cpu_time(); });
}

void discount_until_now(Thread& thread, Duration most) {
  if (thread.events.switches().has_news()) thread.events.switches().drain([](const auto&) {});
  thread.cpu_clock = read_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.cpu_clock_read = now();
  thread.account.discount_until(std::min(thread.cpu_clock_read, thread.account.accounted_until() + most));
  thread.account.preempted_until(thread.cpu_clock_read);
}

// A nap always lasts too long. The excess is taken off the clock, which costs the other threads a pause but no truth.
void pay_asleep(Thread& thread) {
  delay::Account& account = thread.account;
  const delay::SliceId slice = account.terms().slice;
  for (Duration owed; account.terms().slice == slice && (owed = bounded(thread, account.debt())) > kLeastNap;) {
    const Duration length = std::clamp<Duration>(owed - kTimerSlack, 1us, 5ms);
    const timespec nap = to_timespec(length);
    kernel(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, nullptr);
    discount_until_now(thread, length + 3 * kTimerSlack);
    catch_up(thread);
    account.commit();
  }
  pay(thread);
}

void resume(Thread& thread, delay::Site site) {
  const bool wants_breakpoints = process.orders->breakpoint_generation.load(std::memory_order_relaxed) != 0;
  if (wants_breakpoints && thread.cpu_time_to_reopen != Duration::max() && thread.events.breakpoints_are_stale()) {
    open_perf_events_outside_handler(thread);
  }
  thread.account.begin_stretch(site);
  thread.account.publish_forecast();
  leave(thread);
}

}  // namespace causal::runtime
