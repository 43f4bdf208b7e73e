#include "runtime/sampling/settle.h"

#include <sys/resource.h>

#include "runtime/sampling/inline_waits.h"
#include "runtime/sampling/pause.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/stack_sample.h"
#include "runtime/sampling/visits.h"

namespace causal::runtime {
namespace {

// Under a tracer each of our own system calls is a switch, so the log may never run dry.
constexpr int kMostReadings = 3;

// Whether the thread has waited for a disk since the last call, as in a fault on a mapped file.
bool waited_for_device(Thread& thread) {
  rusage usage;
  if (kernel(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) return false;
  const long before = thread.device_waits;
  thread.device_waits = usage.ru_majflt + usage.ru_inblock;
  return thread.device_waits != before;
}

// `device` is whether the thread has waited for one, once that has been asked.
void read_switches(Thread& thread, std::optional<bool>& device) {
  delay::Account& account = thread.account;
  const Instant from = account.accounted_until();
  Duration blocked{};
  const SwitchLog::Loss loss = thread.events.switches().drain([&](const SwitchLog::Absence& absence) {
    ++thread.switches;
    thread.on_cpu_since = absence.until;
    account.ran_until(absence.from);
    if (absence.preempted) return account.preempted_until(absence.until);
    const Duration length = absence.until - absence.from;
    blocked += length;
    if (!device) device = waited_for_device(thread);
    if (*device) {
      account.stalled_until(absence.until);
      return record_unattributed(thread, length);
    }
    account.blocked_until(absence.until);
    if (!account.is_in_call()) note_inline_wait(thread, length);
  });
  if (loss.records > 0) process.ledger->health.lost_switch_records.add(loss.records);
  // The switches that found the log full are taken to have been like those before them.
  if (const Instant until = account.accounted_until(); loss.is_full && until > from)
    account.blocked_until(until + scaled(now() - until, std::min(ratio(blocked, until - from), 1.0)));
}

void read_cpu_clock(Thread& thread, Instant time) {
  const Duration unread = time - thread.account.accounted_until();
  if (unread < (thread.account.is_in_call() ? 4us : 40us)) return;  // Too short for a wait that is worth a system call.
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
  const protocol::Orders& orders = *process.orders;
  const delay::Terms& current = orders.current_slice().terms;
  if (time > orders.valid_until.get()) {
    check_launcher(time);
    thread.account.set_terms({.start = time, .forgiven = process.ledger->clock.stopped()});
  } else if (current.slice == process.ledger->abandoned_slice.get()) {
    thread.account.set_terms({current.slice, 0, current.start, process.ledger->clock.stopped()});
  } else if (current.slice != thread.account.terms().slice) {
    thread.account.set_terms(current);
  }
}

// A thread that hardly ran has not noticed the rest, in which its calls went unseen.
void skip_rest(Guard& guard) {
  guard.thread.wakings = process.ledger->wakings.get();
  process.ledger->known_threads.add(protocol::thread_key(guard.thread.id));
  guard.account.stalled_until(now());
  discount_until_now(guard, 0ns);
}

}  // namespace

Instant catch_up(Guard& guard) {
  Thread& thread = guard.thread;
  if (thread.wakings != process.ledger->wakings.get()) skip_rest(guard);
  Instant time = now();
  if (!thread.events.is_open()) read_cpu_clock(thread, time);
  std::optional<bool> device = thread.account.is_in_call() ? std::optional(false) : std::nullopt;
  for (int left = kMostReadings; left > 0 && thread.events.switches().has_news(); --left, time = now())
    read_switches(thread, device);
  thread.account.ran_until(time);
  follow_orders(thread, time);
  if (!protocol::kBreakpointsSignal) collect_breakpoint_counts(thread);
  return time;
}

// That takes a cache line from the threads that poll the clock. No baseline has this cost, so it would count as a loss.
void commit(Guard& guard) {
  delay::Account& account = guard.account;
  const bool writes = account.has_earnings_to_commit();
  account.commit();
  if (writes) account.discount_until(std::min(now(), account.accounted_until() + tuning::kLongestCommit));
}

void settle(Guard& guard) {
  catch_up(guard);
  commit(guard);
  pay(guard);
}

Instant settle_before_touching(Guard& guard) {
  delay::Account& account = guard.account;
  const Instant time = catch_up(guard);
  process.ledger->notice_silent_points(time, time - account.paid());
  commit(guard);
  pay_with_forecast(guard);
  account.commit();  // Whoever this thread wakes is credited up to the clock, so the clock must include this pause.
  return account.accounted_until();
}

void discount_until_now(Guard& guard, Duration most) {
  Thread& thread = guard.thread;
  if (thread.events.switches().has_news()) thread.events.switches().drain([](const auto&) {});
  thread.cpu_clock = read_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.cpu_clock_read = now();
  const Instant from = thread.account.accounted_until();
  thread.account.discount_until(from + std::min(thread.cpu_clock_read - from, most));
  thread.account.preempted_until(thread.cpu_clock_read);
}

void begin_stretch(Guard& guard, delay::Site site) {
  const Thread& thread = guard.thread;
  const bool wants_breakpoints = process.orders->breakpoint_generation.load(std::memory_order_relaxed) != 0;
  if (wants_breakpoints && thread.cpu_time_to_reopen != Duration::max() && thread.events.breakpoints_are_stale()) {
    open_perf_events_outside_handler(guard);
  }
  guard.account.begin_stretch(site);
}

}  // namespace causal::runtime
