#include "runtime/sampling/signal.h"

#include <cerrno>

#include "glibc/single_threaded.h"
#include "runtime/sampling/inline_waits.h"
#include "runtime/sampling/interruption.h"
#include "runtime/sampling/ring_wait.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/visits.h"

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

constinit Relaxed<Handler> libc_handler;
constinit Relaxed<bool> claimed_with_threads;

bool is_ours(const siginfo_t& info) {
  return info.si_code == SI_TIMER || (info.si_code >= POLL_IN && info.si_code <= POLL_HUP);
}

void forward(siginfo_t* info, void* context) {
  if (const Handler handler = libc_handler.get()) handler(protocol::kSignal, info, context);
}

// Samples that came due while the handler paused or worked are not the program's.
void drop_queued_samples(Guard& guard, void* context) {
  Thread& thread = guard.thread;
  const timespec at_once{};
  siginfo_t info;
  while (kernel(SYS_rt_sigtimedwait, &kSignalBit, &info, &at_once, sizeof kSignalBit) > 0) {
    if (!is_ours(info)) {
      forward(&info, context);
    } else if (info.si_code == SI_TIMER) {
      thread.timer.take();
    } else if (const auto* armed = thread.events.breakpoint_for(info.si_fd)) {
      visit_breakpoint(guard, armed->breakpoint);
    }
  }
}

// In the runtime or in a wrapped call, time is measured in another way.
void ignore_sample(Thread& thread, bool is_tick) {
  if (is_tick) thread.timer.take();
  thread.next_sample_weight = thread.account.period();
  if (thread.state == State::kInSpinCall || (is_tick && thread.events.is_sampling())) return;
  if (++thread.ignored_samples < tuning::kMostIgnoredSamples) return;
  Guard guard(thread);
  recover(guard);
}

bool holder_is_dead() {
  return process.orders->holder != 0 && now() > process.orders->valid_until.get() &&
         kernel(SYS_kill, process.orders->holder, 0) == -ESRCH;
}

// The launcher sends it once to a thread that it has found at work, and unknown or dormant.
void accept_invitation(ucontext_t& context) {
  process.ledger->invited_threads.add(protocol::thread_key(static_cast<int>(kernel(SYS_gettid))));
  if (process.sandboxed.get()) return;
  if (this_thread == nullptr) {
    adopt_thread(0);
    kernel(SYS_sigaltstack, nullptr, &context.uc_stack);  // The return from a handler sets the signal stack to this.
  } else if (this_thread->sampling == Sampling::kResting && this_thread->is_in_program()) {
    Guard guard(*this_thread);
    is_sampling() ? start_sampling(guard) : rest(guard);
  }
}

void on_own_signal(Thread& thread, const siginfo_t& info, ucontext_t& context) {
  const bool is_tick = info.si_code == SI_TIMER;
  const auto* armed = is_tick ? nullptr : thread.events.breakpoint_for(info.si_fd);
  const bool is_wait_breakpoint = !is_tick && thread.events.is_wait_breakpoint(info.si_fd);
  const bool does_chores = is_tick || !thread.timer.is_running();
  if (does_chores) {
    for (Throttle& throttle : thread.throttles) throttle.ticks_to_skip = std::max(throttle.ticks_to_skip - 1, 0);
  }
  if (!thread.is_in_program() && !is_wait_breakpoint)
    return armed != nullptr ? count_breakpoint(armed->breakpoint) : ignore_sample(thread, is_tick);
  // A tick that fell in the system call arrives at its end too, before the breakpoint does.
  PerfEvents::WaitSite* site = thread.events.wait_site_at(unwind::interrupted_registers(context).pc);
  if (site != nullptr && !process.sandboxed.get()) end_inline_wait(thread, *site, context);
  if (is_wait_breakpoint) return;
  if (process.sandboxed.get() || process.orders->finished.get() || (does_chores && holder_is_dead()))
    return stop_sampling(thread);

  Guard guard(thread, thread.state);
  check_launcher(now());
  if (!is_sampling()) return rest(guard);
  if (thread.sampling == Sampling::kResting) return start_sampling(guard);
  if (armed != nullptr) return visit_breakpoint(guard, armed->breakpoint);
  if (on_sample(guard, is_tick, context)) drop_queued_samples(guard, &context);
  guard.account.publish_forecast();
}

void on_signal(int, siginfo_t* info, void* raw_context) {
  auto* context = static_cast<ucontext_t*>(raw_context);
  if (!is_ours(*info)) return forward(info, context);
  if (info->si_code == POLL_HUP) return accept_invitation(*context);
  if (info->si_code == SI_TIMER && resume_ring_wait(*context)) return;
  if (this_thread != nullptr && this_thread->sampling != Sampling::kOff && !is_on_program_signal_stack())
    on_own_signal(*this_thread, *info, *context);
}

}  // namespace

void claim_signal() {
  claimed_with_threads.set(!glibc::is_single_threaded());
  KernelAction action{};
  kernel(SYS_rt_sigaction, protocol::kSignal, nullptr, &action, sizeof action.mask);
  if (action.handler == on_signal) return;
  if ((action.flags & SA_SIGINFO) != 0) libc_handler.set(action.handler);
  action = {on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, signal_restorer(), ~std::uint64_t{0}};
  if (action.restorer != nullptr) action.flags |= kHasRestorer;
  kernel(SYS_rt_sigaction, protocol::kSignal, &action, nullptr, sizeof action.mask);
}

void reclaim_signal_if_needed() {
  if (!glibc::is_single_threaded() && !claimed_with_threads.get()) claim_signal();
}

}  // namespace causal::runtime
