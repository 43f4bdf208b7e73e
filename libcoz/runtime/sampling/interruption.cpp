#include "runtime/sampling/interruption.h"

#include <utility>

#include "runtime/sampling/channels.h"
#include "runtime/sampling/inline_waits.h"
#include "runtime/sampling/pause.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/settle.h"
#include "runtime/sampling/stack_sample.h"

namespace causal::runtime {
namespace {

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
  const Duration ran = cpu_time - std::exchange(thread.cpu_time_at_sample, cpu_time);
  // A pause of whole periods ends just as a sample is due, which may arrive a moment later. It would find the thread
  // where the last one did, and hold it again.
  if (std::exchange(thread.paused_whole_periods, false) && ran < period / 4) return 0ns;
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
bool pay_in_handler(Guard& guard) {
  Thread& thread = guard.thread;
  delay::Account& account = thread.account;
  const Duration period = account.period();
  const Duration before = account.cpu_time();
  if (account.has_earned() && !process.orders->has_cpu_quota) {
    // A hold that was paid ahead would make the other threads pause.
    pay_exactly(guard, (account.debt() + period / (account.terms().slows() ? 16 : 2)) / period * period);
    thread.paused_whole_periods |= account.cpu_time() != before;
  } else {
    pay(guard);
    thread.next_sample_weight = period - (account.cpu_time() - before) % period;
  }
  thread.cpu_time_at_sample += account.cpu_time() - before;
  return account.cpu_time() != before;
}

bool needs_new_events(const Thread& thread) {
  const Duration cpu_time = thread.account.cpu_time();
  const bool is_stale = thread.cpu_time_to_reopen != Duration::max() &&
                        (thread.events.breakpoints_are_stale() || wants_wait_breakpoints(thread));
  const bool is_too_sparse = thread.events.is_sampling() && !thread.samples_densely &&
                             thread.account.unseen_waits().need_dense_samples(cpu_time);
  const bool is_due = cpu_time >= thread.cpu_time_to_reopen && !process.orders->perf_is_cold.get();
  return is_stale || is_too_sparse || is_due || thread.beat.wants_new_period();
}

}  // namespace

bool on_sample(Guard& guard, bool is_tick, const ucontext_t& context) {
  Thread& thread = guard.thread;
  delay::Account& account = guard.account;
  const unwind::Registers registers = unwind::interrupted_registers(context);
  const Instant time = catch_up(guard);
  const Duration weight = is_tick ? weight_of_tick(thread, registers.pc) : weight_of_perf_sample(thread);
  account.stood_still(lateness_of_sample(thread, is_tick, time));
  if (weight > 0ns && !thread.events.is_at_breakpoint(registers.pc)) {
    const auto wait =
        guard.afterwards() == State::kInFileCall ? protocol::WaitClass::kFile : protocol::WaitClass::kNone;
    const delay::Hit hit = take_sample(guard, registers, {account.site(), account.age(), weight, wait});
    account.sampled(weight, hit);
    if (!is_tick) thread.beat.sampled(hit.is_spinning);
  }
  process.ledger->notice_silent_points(time, time - account.paid());
  if (is_tick || !thread.timer.is_running()) enrol_standard_streams();
  account.commit();
  const bool is_main_sampler = is_tick != thread.events.is_sampling();
  bool took_long = (is_main_sampler || (account.terms().slows() && account.has_earned())) && pay_in_handler(guard);
  if (is_main_sampler && needs_new_events(thread)) {
    open_perf_events(guard);
    account.commit();
    took_long = true;
  }
  return took_long;
}

}  // namespace causal::runtime
