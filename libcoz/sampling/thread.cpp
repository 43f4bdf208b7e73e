#include "sampling/thread.h"

#include <pthread.h>

#include <cerrno>
#include <new>

#include "sampling/modules.h"
#include "sampling/settle.h"
#include "sampling/thread_pool.h"

namespace causal::runtime {
namespace {

// Opening perf events costs about as much as thirty samples, so a thread must first show that it will last.
constexpr Duration kCpuTimeBeforePerf = 6ms;
constexpr Duration kTimeToOpen = 300us;
// A new period now and then keeps a loop from beating in step with the samples.
constexpr int kSamplesPerPeriod = 400;
constexpr int kSamplesInFirstPeriod = 40;
// The kernel stops and restarts the sampler's timer at each switch, which in a virtual machine costs nearly as much as
// a sample. More would change the program, so ticks take over, unless its waits can be seen only by sampling.
constexpr int kMostSwitchesPerPeriod = 12;
// A thread that also wakes more often than this spends much of each round on waking.
constexpr Duration kRestlessRound = 150us;
// Each takes two of the 65,530 mappings that a process may have.
constexpr int kMostPerfThreads = 2048;
constexpr unsigned kRolesPerSite = 64;

struct Inheritance {
  std::uint64_t role = 0;
  Instant time;
  Duration paid{};
};

constinit pthread_key_t exit_key = 0;
constinit bool has_exit_key = false;
constinit thread_local Inheritance fork_inheritance;
constinit thread_local bool was_started = false;

// The creator settles first: a new thread is woken by it.
Inheritance bequeath(std::uint64_t site, const void* frame) {
  Thread* creator = enter(frame);
  if (creator == nullptr) return {site, now(), process.ledger->clock.stopped()};
  const delay::Site origin = site_in(*creator, site, frame);
  const Instant time = settle_before_touching(*creator);
  const Inheritance inheritance{delay::mix(static_cast<std::uint64_t>(origin), creator->children++ % kRolesPerSite),
                                time, creator->account.paid()};
  resume(*creator, origin);
  return inheritance;
}

void endow(Thread& thread, const Inheritance& inheritance) {
  thread.role = inheritance.role;
  thread.created = inheritance.time;
  thread.paid_by_creator = inheritance.paid;
}

void end_thread(void* state) {
  auto& thread = *static_cast<Thread*>(state);
  thread.call = nullptr;  // It may have been cancelled in one.
  thread.busy = true;
  if (thread.active) {
    thread.account.end_call();
    settle_before_touching(thread);
  }
  this_thread = nullptr;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  stop_sampling(thread);
  if (!process.sandboxed.get() && take_back_signal_stack()) release_thread(thread);
}

// Whoever waits for this process is woken by its end.
[[gnu::destructor]] void settle_at_exit() {
  if (Thread* thread = enter(__builtin_frame_address(0))) {
    process.ledger->last_exit.set(settle_before_touching(*thread));
    resume(*thread, thread->account.site());
  }
}

}  // namespace

void start_first_thread() {
  has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
  adopt_thread(0);
}

void adopt_thread(std::uint64_t site) {
  if (was_started || process.ledger == nullptr) return;
  was_started = true;
  if (Thread* thread = prepare_thread(site)) start_thread(*thread);
}

Thread* prepare_thread(std::uint64_t site) {
  process.ledger->health.threads.add(1);
  const bool wanted = has_exit_key && !process.sandboxed.get() && !process.orders->finished.get();
  Thread* thread = wanted ? acquire_thread() : nullptr;
  if (thread != nullptr) {
    endow(*thread, bequeath(site, __builtin_frame_address(0)));
  } else {
    process.ledger->health.unsampled_threads.add(1);
  }
  return thread;
}

void discard_thread(Thread& thread) { release_thread(thread); }

void start_thread(Thread& thread) {
  thread.busy = true;
  was_started = true;
  thread.id = static_cast<int>(kernel(SYS_gettid));
  process.ledger->known_threads.add(session::thread_key(thread.id));
  thread.stack = unwind::current_stack_bounds();
  thread.cpu_time_to_reopen = kCpuTimeBeforePerf;
  thread.cpu_clock = read_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.cpu_clock_read = now();
  thread.random = delay::mix(thread.id, thread.cpu_clock_read.time_since_epoch().count());
  thread.account.open(process.ledger->clock, process.orders->rates, thread.created, thread.paid_by_creator, {});
  thread.account.set_period(process.tick);
  thread.account.absent_until(thread.cpu_clock_read);
  thread.call_time_to_next_sample = scaled(sampling_period(thread), thread.next_random());
  pthread_setspecific(exit_key, &thread);
  lend_signal_stack(lent_signal_stack(thread));
  if (thread.cpu_clock > process.tick) thread.timer.take();  // An exec keeps the old program's time.
  thread.opened = thread.cpu_clock_read;
  const bool has_ticks = !process.orders->ticks_interrupt && thread.timer.start(thread.id);
  thread.active = true;
  this_thread = &thread;
  if (!has_ticks) open_perf_events_outside_handler(thread);
  if (!has_ticks && !thread.events.is_sampling()) process.ledger->health.unsampled_threads.add(1);
  catch_up(thread);
  resume(thread, delay::site_of(thread.role, 0));
}

void prepare_thread_for_fork() { fork_inheritance = bequeath(0, __builtin_frame_address(0)); }

void restart_thread_after_fork() {
  release_other_threads(this_thread);
  forget_modules();
  process.ledger->health.threads.add(1);
  Thread* thread = this_thread != nullptr ? new (this_thread) Thread : has_exit_key ? acquire_thread() : nullptr;
  if (thread == nullptr) return;
  endow(*thread, fork_inheritance);
  start_thread(*thread);
}

void open_perf_events(Thread& thread) {
  const bool was_open = thread.events.is_open();
  thread.cpu_time_to_reopen = Duration::max();
  if (!process.may_use_perf.get()) return;
  const Duration ordered = process.orders->period.get();
  const bool is_restless =
      thread.switches * ordered > kMostSwitchesPerPeriod * (thread.account.cpu_time() - thread.cpu_time_at_open);
  if (is_restless && thread.switches * kRestlessRound > thread.account.accounted_until() - thread.opened)
    process.ledger->health.restless_threads.add(1);
  const bool ticks_suffice = is_restless && !thread.account.waits_unseen() && thread.timer.is_running();
  if (thread.account.spins_briefly()) process.ledger->health.brief_spinners.add(1);
  thread.samples_densely = thread.account.needs_dense_samples() || ordered == process.orders->shortest_period;
  const Duration period =
      scaled(thread.samples_densely ? process.orders->shortest_period : ordered, 0.85 + 0.3 * thread.next_random());
  const bool has_room = was_open || process.perf_threads.add(1) <= kMostPerfThreads;
  const int error =
      has_room ? thread.events.open(thread.id, ticks_suffice ? 0ns : period, thread.waits_inline) : ENOMEM;
  discount_until_now(thread, kTimeToOpen);
  thread.account.set_period(thread.events.is_sampling() ? period : process.tick);
  thread.next_sample_weight = period;
  thread.cpu_time_at_sample = thread.cpu_time_at_open = thread.account.cpu_time();
  thread.switches = 0;
  thread.opened = thread.account.accounted_until();
  thread.beat.period_changed();
  if (error == 0) {
    thread.cpu_time_to_reopen =
        thread.account.cpu_time() + (was_open ? kSamplesPerPeriod : kSamplesInFirstPeriod) * period;
    return;
  }
  process.perf_threads.add(-1);
  process.ledger->health.timer_threads.add(1);
  process.ledger->health.perf_error.set(error);
}

void open_perf_events_outside_handler(Thread& thread) {
  const std::uint64_t all = ~std::uint64_t{0};
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, sizeof all);
  open_perf_events(thread);
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &previous, nullptr, sizeof all);
}

void stop_sampling(Thread& thread) {
  thread.active = false;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (thread.events.is_open()) process.perf_threads.add(-1);
  thread.events.close();
  thread.timer.stop();
}

}  // namespace causal::runtime
