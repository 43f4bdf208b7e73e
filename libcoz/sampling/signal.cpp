#include "sampling/signal.h"

#include <sys/single_threaded.h>

#include <cerrno>

#include "sampling/channels.h"
#include "sampling/inline_waits.h"
#include "sampling/pause.h"
#include "sampling/ring_wait.h"
#include "sampling/settle.h"
#include "sampling/stack_sample.h"
#include "sampling/visits.h"

namespace causal::runtime {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

// The kernel's own layout: glibc's sigaction() refuses this signal.
struct KernelAction {
  Handler handler;
  unsigned long flags;
  Restorer restorer;
  std::uint64_t mask;
};

constexpr unsigned long kHasRestorer = 0x04000000;
// A wrapped call spends microseconds in user mode. After this many samples in a row, a longjmp must have left it.
constexpr int kMostIgnoredSamples = 24;

constinit Relaxed<Handler> libc_handler;
constinit Relaxed<bool> claimed_with_threads;

bool is_ours(const siginfo_t& info) {
  return info.si_code == SI_TIMER || (info.si_code >= POLL_IN && info.si_code <= POLL_HUP);
}

void forward(siginfo_t* info, void* context) {
  if (const Handler handler = libc_handler.get()) handler(session::kSignal, info, context);
}

// Samples that came due while the handler paused or worked are not the program's.
void drop_queued_samples(Thread& thread, void* context) {
  const timespec at_once{};
  siginfo_t info;
  while (kernel(SYS_rt_sigtimedwait, &kSignalBit, &info, &at_once, sizeof kSignalBit) > 0) {
    if (!is_ours(info)) {
      forward(&info, context);
    } else if (info.si_code == SI_TIMER) {
      thread.timer.take();
    } else if (const auto* armed = thread.events.breakpoint_for(info.si_fd)) {
      visit_breakpoint(thread, armed->breakpoint);
    }
  }
}

// Perf ticks that fall in the kernel are lost, so the scheduler's ticks stand in for them. The little kernel time that
// delivering our own signals takes loses no tick, and must not count twice.
Duration weight_of_tick(Thread& thread, std::uintptr_t pc) {
  const TickTimer::Ticks ticks = thread.timer.take();
  if (!thread.events.is_sampling()) return ticks.user + ticks.system;
  if (ticks.system == 0ns) return 0ns;
  const Duration cpu_time = thread.account.cpu_time();
  const Duration period = thread.account.period();
  const bool losing =
      cpu_time - thread.cpu_time_at_sample > period * 3 / 2 || cpu_time - thread.cpu_time_at_lost_sample < 8 * period;
  return losing || follows_system_call(pc) ? ticks.system : 0ns;
}

Duration weight_of_perf_sample(Thread& thread) {
  const Duration cpu_time = thread.account.cpu_time();
  const Duration period = thread.account.period();
  const bool was_timed_throughout = thread.account.age() >= cpu_time - thread.cpu_time_at_sample;
  if (was_timed_throughout && cpu_time - thread.cpu_time_at_sample > period * 3 / 2)
    thread.cpu_time_at_lost_sample = cpu_time;
  thread.cpu_time_at_sample = cpu_time;
  const Duration weight = thread.next_sample_weight;
  thread.next_sample_weight = period;
  return weight;
}

// A tick leaves no record, and takes about as long to arrive as a perf sample.
Duration lateness_of_sample(const Thread& thread, bool is_tick, Instant time) {
  Relaxed<Duration>& usual = process.ledger->usual_lateness;
  const Duration before = std::clamp<Duration>(usual.get(), 0ns, thread.account.period());
  const std::optional<Duration> measured =
      is_tick ? std::nullopt : thread.events.overflows().lateness(thread.on_cpu_since, time);
  if (measured) usual.set(before + (*measured - before) / 16);
  return measured.value_or(before);
}

// The sampling clock runs on through a pause, so the next sample comes early, by an amount that depends on this one.
// That would bias the charges of a thread that runs the target: it pauses in whole periods, which keeps the beat.
bool pay_in_handler(Thread& thread) {
  delay::Account& account = thread.account;
  const Duration period = account.period();
  const Duration before = account.cpu_time();
  if (account.has_earned() && !process.orders->has_cpu_quota) {
    pay_exactly(thread, (account.debt() + period / 2) / period * period);
  } else {
    pay(thread);
    thread.next_sample_weight = period - (account.cpu_time() - before) % period;
  }
  thread.cpu_time_at_sample += account.cpu_time() - before;
  return account.cpu_time() != before;
}

void on_sample(Thread& thread, bool is_tick, ucontext_t* context) {
  delay::Account& account = thread.account;
  const unwind::Registers registers = unwind::interrupted_registers(*context);
  const Instant time = catch_up(thread);
  const Duration weight = is_tick ? weight_of_tick(thread, registers.pc) : weight_of_perf_sample(thread);
  account.stood_still(lateness_of_sample(thread, is_tick, time));
  if (weight > 0ns && !thread.events.is_at_breakpoint(registers.pc)) {
    const auto wait = thread.in_skipped_file_call ? session::WaitClass::kFile : session::WaitClass::kNone;
    const delay::Finding finding = take_sample(thread, registers, {account.site(), account.age(), weight, wait});
    account.sampled(weight, finding);
    if (!is_tick) thread.beat.sampled(finding == delay::Finding::kSpinning);
  }
  process.ledger->notice_silent_points(time, time - account.paid());
  if (is_tick || !thread.timer.is_running()) enrol_standard_streams();
  account.commit();
  const bool is_main_sampler = is_tick != thread.events.is_sampling();
  bool delayed = is_main_sampler && pay_in_handler(thread);
  const bool is_stale = thread.cpu_time_to_reopen != Duration::max() &&
                        (thread.events.breakpoints_are_stale() || wants_wait_breakpoints(thread));
  const bool is_too_sparse = thread.events.is_sampling() && account.needs_dense_samples() && !thread.samples_densely;
  const bool is_due = account.cpu_time() >= thread.cpu_time_to_reopen && !process.orders->perf_is_cold.get();
  if (is_main_sampler && (is_stale || is_too_sparse || is_due || thread.beat.wants_new_period())) {
    open_perf_events(thread);
    account.commit();
    delayed = true;
  }
  if (delayed) drop_queued_samples(thread, context);
  account.publish_forecast();
}

// Returns true if the thread is inside the runtime or a wrapped call, whose time is measured in another way.
bool keep_out(Thread& thread, bool is_tick) {
  if (!thread.busy && thread.call == nullptr) return false;
  if (is_tick) thread.timer.take();
  thread.next_sample_weight = thread.account.period();
  const bool may_last = thread.call_spins && !thread.busy;
  if (may_last || (is_tick && thread.events.is_sampling()) || ++thread.ignored_samples < kMostIgnoredSamples)
    return true;
  thread.call = nullptr;
  thread.account.end_call();
  leave(thread);
  return true;
}

bool launcher_is_dead() {
  return now() > process.orders->valid_until.get() && kernel(SYS_kill, process.orders->launcher, 0) == -ESRCH;
}

// The launcher sends it once to a thread that it has found at work and unknown.
void accept_invitation(ucontext_t& context) {
  process.ledger->invited_threads.add(session::thread_key(static_cast<int>(kernel(SYS_gettid))));
  if (this_thread != nullptr || process.sandboxed.get()) return;
  adopt_thread(0);
  kernel(SYS_sigaltstack, nullptr, &context.uc_stack);  // The return from a handler sets the signal stack to this.
}

void on_signal(int, siginfo_t* info, void* raw_context) {
  auto* context = static_cast<ucontext_t*>(raw_context);
  if (!is_ours(*info)) return forward(info, context);
  if (info->si_code == POLL_HUP) return accept_invitation(*context);
  if (info->si_code == SI_TIMER && resume_ring_wait(*context)) return;
  Thread* thread = active_thread();
  if (thread == nullptr) return;
  const bool is_tick = info->si_code == SI_TIMER;
  const auto* armed = is_tick ? nullptr : thread->events.breakpoint_for(info->si_fd);
  const bool does_chores = is_tick || !thread->timer.is_running();
  if (does_chores) {
    for (Throttle& throttle : thread->throttles) throttle.ticks_to_skip = std::max(throttle.ticks_to_skip - 1, 0);
  }
  if (armed != nullptr && (thread->busy || thread->call != nullptr)) return count_breakpoint(armed->breakpoint);
  const bool is_wait_breakpoint = !is_tick && thread->events.is_wait_breakpoint(info->si_fd);
  if (!is_wait_breakpoint && keep_out(*thread, is_tick)) return;
  // A tick that fell in the system call arrives at its end too, before the breakpoint does.
  PerfEvents::WaitSite* site = thread->events.wait_site_at(unwind::interrupted_registers(*context).pc);
  if (site != nullptr && !process.sandboxed.get()) end_inline_wait(*thread, *site, *context);
  if (is_wait_breakpoint) return;
  if (process.sandboxed.get() || process.orders->finished.get() || (does_chores && launcher_is_dead()))
    return stop_sampling(*thread);
  thread->busy = true;
  if (armed != nullptr) {
    visit_breakpoint(*thread, armed->breakpoint);
  } else {
    on_sample(*thread, is_tick, context);
  }
  leave(*thread);
}

}  // namespace

void claim_signal() {
  claimed_with_threads.set(__libc_single_threaded == 0);
  KernelAction action{};
  kernel(SYS_rt_sigaction, session::kSignal, nullptr, &action, sizeof action.mask);
  if (action.handler == on_signal) return;
  if ((action.flags & SA_SIGINFO) != 0) libc_handler.set(action.handler);
  action = {on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, signal_restorer(), ~std::uint64_t{0}};
  if (action.restorer != nullptr) action.flags |= kHasRestorer;
  kernel(SYS_rt_sigaction, session::kSignal, &action, nullptr, sizeof action.mask);
}

void reclaim_signal_if_needed() {
  if (__libc_single_threaded == 0 && !claimed_with_threads.get()) claim_signal();
}

}  // namespace causal::runtime
