#include "runtime/sampling/sampler.h"

#include <cerrno>

#include "runtime/sampling/settle.h"
#include "runtime/sampling/thread_pool.h"

namespace causal::runtime {
namespace {

// Each takes two of the 65,530 mappings that a process may have.
constexpr int kMostPerfThreads = 2048;

void close_perf_events(Thread& thread) {
  if (thread.events.is_open()) process.perf_threads.add(-1);
  thread.events.close();
}

// A thread that only computes comes to no wrapper. Where perf events are allowed, the launcher invites it instead.
void rouse_others() {
  const protocol::Orders& orders = *process.orders;
  std::uint32_t seen = process.arrivals.get();
  const std::uint32_t arrivals = process.ledger->arrivals.get();
  if (seen != arrivals && process.arrivals.replace(seen, arrivals) && orders.period.get() == 0ns) rouse_threads();
}

}  // namespace

void start_sampling(Guard& guard) {
  Thread& thread = guard.thread;
  thread.alarm.cancel();
  rouse_others();
  thread.wakings = process.ledger->wakings.get();
  process.ledger->known_threads.add(protocol::thread_key(thread.id));
  thread.cpu_clock = read_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.cpu_clock_read = thread.opened = now();
  guard.account.set_period(process.tick);
  guard.account.absent_until(thread.cpu_clock_read);
  thread.cpu_time_to_reopen = std::max(guard.account.cpu_time(), tuning::kCpuTimeBeforePerf);
  thread.switches = 0;
  if (thread.cpu_clock > process.tick) thread.timer.take();  // A rest or an exec leaves time on its clocks.
  const bool has_ticks = !process.orders->ticks_interrupt && thread.timer.start(thread.id);
  thread.sampling = Sampling::kOn;
  if (!has_ticks) open_perf_events_outside_handler(guard);
  if (!has_ticks && !thread.events.is_sampling()) process.ledger->health.unsampled_threads.add(1);
  catch_up(guard);
}

void rest(Guard& guard) {
  Thread& thread = guard.thread;
  if (thread.sampling == Sampling::kOn) {
    guard.account.commit();
    guard.account.end_announced_wait(false);
    close_perf_events(thread);
    for (Throttle& throttle : thread.throttles) throttle = {};
    for (OwnRequest& request : thread.requests) request = {};  // A breakpoint would miss its end.
  }
  thread.sampling = Sampling::kResting;
  if (process.ledger->attention.get() == protocol::Attention::kDormant || process.orders->ticks_interrupt) {
    thread.timer.stop();
    thread.alarm.allow(thread.id);
  } else {
    thread.timer.start(thread.id, tuning::kRestingTick);
  }
}

void stop_sampling(Thread& thread) {
  thread.sampling = Sampling::kOff;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  close_perf_events(thread);
  thread.timer.stop();
  thread.alarm.cancel();
}

void recover(Guard& guard) {
  guard.account.end_call();
  if (guard.thread.sampling == Sampling::kResting) start_sampling(guard);
}

void open_perf_events(Guard& guard) {
  Thread& thread = guard.thread;
  const delay::UnseenWaits& unseen = guard.account.unseen_waits();
  const bool was_open = thread.events.is_open();
  thread.cpu_time_to_reopen = Duration::max();
  const Duration ordered = process.orders->period.get();
  if (ordered == 0ns || !process.has_room_for_signals || process.seccomp_filters != process.orders->seccomp_filters)
    return;
  const bool is_restless = thread.switches * ordered >
                           tuning::kMostSwitchesPerPeriod * (thread.account.cpu_time() - thread.cpu_time_at_open);
  if (is_restless && thread.switches * tuning::kRestlessRound > thread.account.accounted_until() - thread.opened)
    process.ledger->health.restless_threads.add(1);
  const bool ticks_suffice = is_restless && !unseen.are_most_waits() && thread.timer.is_running();
  if (unseen.spins_briefly()) process.ledger->health.brief_spinners.add(1);
  thread.samples_densely =
      unseen.need_dense_samples(thread.account.cpu_time()) || ordered == process.orders->shortest_period;
  const Duration period =
      scaled(thread.samples_densely ? process.orders->shortest_period : ordered, 0.85 + 0.3 * thread.next_random());
  const bool has_room = was_open || process.perf_threads.add(1) <= kMostPerfThreads;
  const int error =
      has_room ? thread.events.open(thread.id, ticks_suffice ? 0ns : period, thread.waits_inline) : ENOMEM;
  discount_until_now(guard, tuning::kTimeToOpenPerf);
  thread.account.set_period(thread.events.is_sampling() ? period : process.tick);
  thread.next_sample_weight = period;
  thread.cpu_time_at_sample = thread.cpu_time_at_open = thread.account.cpu_time();
  thread.switches = 0;
  thread.opened = thread.account.accounted_until();
  thread.beat.period_changed();
  if (error == 0) {
    thread.cpu_time_to_reopen =
        thread.account.cpu_time() + (was_open ? tuning::kSamplesPerPeriod : tuning::kSamplesInFirstPeriod) * period;
    return;
  }
  process.perf_threads.add(-1);
  if (thread.timer.is_running()) process.ledger->health.timer_threads.add(1);
  process.ledger->health.perf_error.set(error);
}

void open_perf_events_outside_handler(Guard& guard) {
  const std::uint64_t all = ~std::uint64_t{0};
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, sizeof all);
  open_perf_events(guard);
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &previous, nullptr, sizeof all);
}

}  // namespace causal::runtime
