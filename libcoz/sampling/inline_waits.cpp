#include "sampling/inline_waits.h"

#include <cerrno>

#include "sampling/call.h"
#include "sampling/channels.h"

namespace causal::runtime {
namespace {

using session::WaitClass;

// A trap takes up to 10 us, so shorter waits are not worth one.
constexpr Duration kLeastWait = 100us;
constexpr long kTrapsBeforeVerdict = 64;

WaitClass ended_by(long number, const SystemCall& call, Instant began) {
  if (call.result == -EINTR && was_signalled_by_run(began)) return WaitClass::kNone;
  const auto descriptor = static_cast<int>(call.first_argument);
  switch (session::inline_wait_of(number)) {
    case session::InlineWait::kSleep: return WaitClass::kSleep;
    case session::InlineWait::kCompletion: return wait_for_completion();
    case session::InlineWait::kDevice: return WaitClass::kFile;
    case session::InlineWait::kTransfer: return woken_by(use_channel(descriptor));
    // Which descriptor was ready is not known, so only a timeout is sure to be no peer's doing.
    case session::InlineWait::kMultiplex: return call.result == 0 ? WaitClass::kTimeout : WaitClass::kNone;
    default: return WaitClass::kNone;
  }
}

}  // namespace

void note_inline_wait(Thread& thread, Duration length) {
  if (!session::kBreakpointsSignal || length < kLeastWait) return;
  thread.waits_inline = true;
  auto& waiters = process.ledger->inline_waiters;
  waiters[static_cast<std::size_t>(thread.id) % std::size(waiters)].set({process.id, thread.id});
}

bool wants_wait_breakpoints(const Thread& thread) {
  return thread.waits_inline && thread.events.wait_sites_are_stale();
}

void end_inline_wait(Thread& thread, PerfEvents::WaitSite& site, const ucontext_t& context) {
  unwind::Registers registers = unwind::interrupted_registers(context);
  if (!follows_system_call(registers.pc)) return thread.events.give_up_on(site);  // It was named before an exec.
  --registers.pc;  // The next instruction may be another line's.
  // Wrapped calls may pass through the same instruction of libc, and there a trap is wasted.
  if (++site.traps >= kTrapsBeforeVerdict && site.blocked < site.traps * kLeastWait) thread.events.give_up_on(site);
  Call call;
  if (thread.call != nullptr || !call.end_unannounced(registers)) return;
  site.blocked += call.blocked_for();
  thread.account.discount(process.orders->breakpoint_cost.get());
  call.finish(call.blocked() ? ended_by(site.number, system_call_before(context), call.began()) : WaitClass::kNone);
}

}  // namespace causal::runtime
