#include "sampling/pause.h"

#include <linux/futex.h>

#include "sampling/settle.h"

namespace causal::runtime {
namespace {

// Less than this is carried forward: it is about what a pause overshoots by.
constexpr Duration kLeastPause = 200ns;
// Going to sleep and waking again take about this much of a CPU.
constexpr Duration kLeastNap = 15us;
constexpr Duration kLongestNap = 5ms;  // Then the thread looks whether the slice has ended.
constexpr Duration kTimerSlack = 50us;
constexpr Duration kLongestPause = 200ms;

struct Manner {
  bool sleeps = process.orders->has_cpu_quota;
  Duration waited{};
  const int* futex = nullptr;
};

// Nothing is owed in a baseline unless the profiler's own time was discounted, and no slice stops the world for longer
// than it has lasted. The bound keeps a program that scribbles on the clock from pausing for ever.
Duration bounded(const Thread& thread, Duration debt) {
  const delay::Account& account = thread.account;
  const Duration paid = account.paid() - account.terms().forgiven;
  return std::min(debt, 2 * (account.accounted_until() - account.terms().start) + process.tick - paid);
}

// True if another thread woke it.
bool nap(Thread& thread, Duration owed, const int* futex) {
  static constinit int never_woken = 0;
  const timespec length = to_timespec(std::clamp<Duration>(owed - kTimerSlack, 1us, kLongestNap));
  const long result = kernel(SYS_futex, futex != nullptr ? futex : &never_woken, FUTEX_WAIT_PRIVATE, 0, &length);
  discount_until_now(thread, Duration::max());
  return result == 0;
}

template <class Debt>
void pause_while_owing(Thread& thread, Debt debt, const Manner& manner = {}) {
  delay::Account& account = thread.account;
  Duration owed = bounded(thread, debt());
  if (owed < kLeastPause) return;
  const delay::SliceId slice = account.terms().slice;
  const Instant give_up = account.accounted_until() + std::max(kLongestPause, manner.waited);
  account.begin_pause();
  Duration goal{};
  bool napped = false;
  do {
    goal = account.paid() + owed;
    thread.ignored_samples = 0;
    napped = manner.sleeps && owed > kLeastNap;
    if (!napped) {
      relax();
    } else if (nap(thread, owed, manner.futex)) {
      account.waited_for_peer(manner.waited);
    }
    catch_up(thread);
    owed = bounded(thread, debt());
  } while (owed > 0ns && account.terms().slice == slice && account.accounted_until() < give_up);
  const Duration overpaid = std::max(account.paid() - std::max(goal, process.ledger->clock.stopped()), 0ns);
  account.end_pause(overpaid);
  // A nap always lasts too long. Were the excess taken off the world's clock, every other sleeper would owe it, and
  // would add an excess of its own. So it is set against this thread's next debt.
  if (napped) account.prepay(std::min(overpaid, 3 * kTimerSlack));
  if (account.terms().slice == slice && owed > 2 * process.tick) process.ledger->abandoned_slice.set(slice);
}

}  // namespace

void pay(Thread& thread) {
  pause_while_owing(thread, [&] { return thread.account.debt(); });
}

void pay_with_forecast(Thread& thread) {
  pause_while_owing(thread, [&] { return thread.account.debt_with_forecast(); });
}

void pay_exactly(Thread& thread, Duration time) {
  delay::Account& account = thread.account;
  const Duration end = account.cpu_time() + time;
  pause_while_owing(thread, [&] { return end - account.cpu_time(); }, {.sleeps = false});
}

bool owes_a_nap(Thread& thread) { return bounded(thread, thread.account.debt_with_forecast()) > kLeastNap; }

void pay_asleep(Thread& thread, Duration waited, const int* futex) {
  pause_while_owing(thread, [&] { return thread.account.debt_with_forecast(); }, {true, waited, futex});
}

}  // namespace causal::runtime
