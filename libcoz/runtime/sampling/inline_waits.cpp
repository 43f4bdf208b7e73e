#include "runtime/sampling/inline_waits.h"

#include <cerrno>

#include "runtime/sampling/call.h"
#include "runtime/sampling/channels.h"

namespace causal::runtime {
namespace {

using protocol::WaitClass;

constexpr long kTrapsBeforeVerdict = 64;

WaitClass ended_by(long number, const SystemCall& call, Instant began) {
  if (call.result == -EINTR && was_signalled_by_run(began)) return WaitClass::kNone;
  const auto descriptor = static_cast<int>(call.first_argument);
  switch (protocol::inline_wait_of(number)) {
    case protocol::InlineWait::kSleep: return WaitClass::kSleep;
    case protocol::InlineWait::kCompletion: return wait_for_completion();
    case protocol::InlineWait::kDevice: return WaitClass::kFile;
    case protocol::InlineWait::kTransfer: return woken_by(use_channel(descriptor));
    // Which descriptor was ready is not known, so only a timeout is sure to be no peer's doing.
    case protocol::InlineWait::kMultiplex: return call.result == 0 ? WaitClass::kTimeout : WaitClass::kNone;
    default: return WaitClass::kNone;
  }
}

}  // namespace

void note_inline_wait(Thread& thread, Duration length) {
  if (!protocol::kBreakpointsSignal || length < tuning::kBriefWait) return;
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
  if (++site.traps >= kTrapsBeforeVerdict && site.blocked < site.traps * tuning::kBriefWait)
    thread.events.give_up_on(site);
  std::optional<EndedCall> call = EndedCall::unannounced(
      {reinterpret_cast<void*>(registers.pc), reinterpret_cast<void*>(registers.sp)}, &registers);
  if (!call) return;
  call->keep_last_wait();
  site.blocked += call->blocked_for();
  thread.account.discount(process.orders->breakpoint_cost.get());
  call->finish(call->blocked() ? ended_by(site.number, system_call_before(context), call->began()) : WaitClass::kNone);
}

}  // namespace causal::runtime
