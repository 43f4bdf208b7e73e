#include "runtime/sampling/pause.h"

#include <linux/futex.h>

#include "runtime/sampling/settle.h"

namespace causal::runtime {
namespace {

struct Manner {
  bool sleeps = process.orders->has_cpu_quota;
  Duration waited{};
  const int* futex = nullptr;
};

// Nothing is owed in a baseline unless the profiler's own time was discounted, and no slice stops the world for longer
// than it has lasted. The bound keeps a program that scribbles on the clock from pausing for ever.
Duration bounded(const Guard& guard, Duration debt) {
  const delay::Account& account = guard.account;
  const Duration paid = account.paid() - account.terms().forgiven;
  return std::min(debt, 2 * (account.accounted_until() - account.terms().start) + process.tick - paid);
}

// True if another thread woke it.
bool nap(Guard& guard, Duration owed, const int* futex) {
  static constinit int never_woken = 0;
  const timespec length = to_timespec(std::clamp<Duration>(owed - tuning::kTimerSlack, 1us, tuning::kLongestNap));
  const long result = kernel(SYS_futex, futex != nullptr ? futex : &never_woken, FUTEX_WAIT_PRIVATE, 0, &length);
  discount_until_now(guard, Duration::max());
  return result == 0;
}

template <class Debt>
void pause_while_owing(Guard& guard, Debt debt, const Manner& manner = {}) {
  delay::Account& account = guard.account;
  Duration owed = bounded(guard, debt());
  if (owed < tuning::kLeastPause) return;
  const delay::SliceId slice = account.terms().slice;
  const Instant began = account.accounted_until();
  const Duration limit = process.orders->longest_pause;
  const Instant give_up = began + (limit > 0ns ? guard.thread.pauses.allowed(began, limit)
                                               : std::max(tuning::kLongestPause, manner.waited));
  account.begin_pause();
  Duration goal{};
  bool napped = false;
  do {
    goal = account.paid() + owed;
    guard.thread.ignored_samples = 0;
    napped = manner.sleeps && owed > tuning::kLeastNap;
    if (!napped) {
      relax();
    } else if (nap(guard, std::min(owed, give_up - account.accounted_until()), manner.futex)) {
      account.waited_for_peer(manner.waited);
    }
    catch_up(guard);
    owed = bounded(guard, debt());
  } while (owed > 0ns && account.terms().slice == slice && account.accounted_until() < give_up);
  const Duration overpaid = std::max(account.paid() - std::max(goal, process.ledger->clock.stopped()), 0ns);
  account.end_pause(overpaid);
  guard.thread.pauses.paused(began, account.accounted_until());
  if (process.orders->counts_pauses) process.ledger->paused.add(account.accounted_until() - began);
  // A nap always lasts too long. Were the excess taken off the world's clock, every other sleeper would owe it, and
  // would add an excess of its own. So it is set against this thread's next debt.
  // Holds may be as short as their excess, so that is set against the next too.
  if (napped || account.terms().slows()) account.prepay(std::min(overpaid, 3 * tuning::kTimerSlack));
  if (account.terms().slice == slice && owed > 2 * process.tick) process.ledger->abandoned_slice.set(slice);
}

}  // namespace

void pay(Guard& guard) {
  pause_while_owing(guard, [&] { return guard.account.debt(); });
}

void pay_with_forecast(Guard& guard) {
  pause_while_owing(guard, [&] { return guard.account.debt_with_forecast(); });
}

void pay_exactly(Guard& guard, Duration time) {
  delay::Account& account = guard.account;
  const Duration end = account.cpu_time() + time;
  pause_while_owing(guard, [&] { return end - account.cpu_time(); }, {.sleeps = false});
}

bool owes_a_nap(Guard& guard) { return bounded(guard, guard.account.debt_with_forecast()) > tuning::kLeastNap; }

void pay_asleep(Guard& guard, Duration waited, const int* futex) {
  pause_while_owing(guard, [&] { return guard.account.debt_with_forecast(); }, {true, waited, futex});
}

}  // namespace causal::runtime
