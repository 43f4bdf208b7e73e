#include "runtime/sampling/thread.h"

#include <pthread.h>

#include <new>

#include "runtime/sampling/modules.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/settle.h"
#include "runtime/sampling/thread_kind.h"
#include "runtime/sampling/thread_pool.h"

namespace causal::runtime {
namespace {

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
  std::optional<Guard> guard = enter(frame);
  if (!guard) return {site, now(), process.ledger->clock.stopped()};
  const delay::Site origin = site_in(guard->thread, site, frame);
  const Instant time = settle_before_touching(*guard);
  const Inheritance inheritance{
      delay::mix(static_cast<std::uint64_t>(origin), guard->thread.children++ % kRolesPerSite), time,
      guard->account.paid()};
  begin_stretch(*guard, origin);
  return inheritance;
}

void endow(Thread& thread, const Inheritance& inheritance) {
  thread.role = inheritance.role;
  thread.created = inheritance.time;
  thread.paid_by_creator = inheritance.paid;
}

void end_thread(void* state) {
  auto& thread = *static_cast<Thread*>(state);
  {
    Guard guard(thread);
    guard.account.end_call();  // It may have been cancelled in one.
    if (thread.sampling == Sampling::kOn && is_sampling()) settle_before_touching(guard);
    this_thread = nullptr;
  }
  stop_sampling(thread);
  if (!process.sandboxed.get() && take_back_signal_stack()) release_thread(thread);
}

// Whoever waits for this process is woken by its end.
[[gnu::destructor]] void settle_at_exit() {
  if (std::optional<Guard> guard = enter(__builtin_frame_address(0))) {
    process.ledger->last_exit.set(settle_before_touching(*guard));
    begin_stretch(*guard, guard->account.site());
  }
  await_launcher();
}

}  // namespace

void await_launcher() {
  const protocol::Orders* orders = process.orders;
  if (process.ledger == nullptr || orders->awaited_process != process.id || process.sandboxed.get() ||
      kernel(SYS_getpid) != process.id)
    return;
  process.ledger->is_ending.set(true);
  const timespec nap = to_timespec(2ms);
  const bool is_alive = now() <= orders->valid_until.get();
  for (const Instant end = now() + tuning::kLongestFarewell; is_alive && !orders->finished.get() && now() < end;)
    kernel(SYS_nanosleep, &nap, nullptr);
}

void start_first_thread() {
  has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
  learn_usual_thread_name();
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
  Guard guard(thread);
  was_started = true;
  thread.id = static_cast<int>(kernel(SYS_gettid));
  thread.stack = unwind::current_stack_bounds();
  thread.random = delay::mix(thread.id, thread.created.time_since_epoch().count());
  thread.account.open(process.ledger->clock, process.orders->rates, thread.created, thread.paid_by_creator, {});
  pthread_setspecific(exit_key, &thread);
  lend_signal_stack(lent_signal_stack(thread));
  this_thread = &thread;
  if (!is_sampling()) return rest(guard);
  start_sampling(guard);
  thread.call_time_to_next_sample = scaled(sampling_period(thread), thread.next_random());
  begin_stretch(guard, delay::site_of(thread.role, 0));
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

}  // namespace causal::runtime
