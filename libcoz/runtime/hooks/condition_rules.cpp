// Timed waits on condition variables.
//
// A waiter whose time is up comes back with its mutex. In virtual time it is still waiting, and so it pays its debt as
// it waited: with the mutex free, and ready to be woken. With the mutex held, every other waiter would queue behind it.
#include <linux/futex.h>
#include <threads.h>

#include <cerrno>
#include <climits>

#include "runtime/hooks/rules.h"

namespace causal::runtime::rule {
namespace {

using protocol::WaitClass;

CAUSAL_NEXT(pthread_mutex_lock);
CAUSAL_NEXT(pthread_mutex_unlock);

// Where the waiters of a condition variable pay. A few variables may share one.
struct Lobby {
  int futex = 0;
  Relaxed<int> sleepers;
};

constexpr std::size_t kLobbies = 512;
constinit Lobby lobbies[kLobbies];

Lobby& lobby_of(const Arguments& arguments) { return lobbies[delay::mix(arguments.words[0], 1) % kLobbies]; }

// The deadline is on one of two clocks, which are decades apart.
Duration time_since(const timespec& deadline) {
  timespec wall;
  libc_clock_gettime(CLOCK_REALTIME, &wall);
  const Duration monotonic = now().time_since_epoch() - to_duration(deadline);
  return monotonic >= 0ns ? monotonic : to_duration(wall) - to_duration(deadline);
}

long timed_wait(Next& next, const Arguments& arguments, const Caller& caller, int deadline_index, int timed_out) {
  const Call call(caller);
  const long result = next(arguments);
  const Arguments mutex{{arguments.words[1]}};
  bool is_released = false;
  if (std::optional<EndedCall> ended = call.end()) {
    if (!ended->blocked() || static_cast<int>(result) != timed_out) {
      ended->finish(WaitClass::kNone);
      return result;
    }
    ended->waited_for_peer(time_since(*arguments.get<timespec*>(deadline_index)) - tuning::kTimeToWake);
    ended->finish(WaitClass::kTimeout, [&] {
      is_released = owes_a_nap(ended->guard()) && static_cast<int>(next_pthread_mutex_unlock(mutex)) == 0;
      if (!is_released) return;
      Lobby& lobby = lobby_of(arguments);
      lobby.sleepers.add(1);
      pay_asleep(ended->guard(), ended->blocked_for(), &lobby.futex);
      lobby.sleepers.add(-1);
    });
  }
  // A robust mutex may have lost its owner meanwhile, which the caller must be told.
  const int failure = is_released ? static_cast<int>(wait(next_pthread_mutex_lock, mutex, caller)) : 0;
  return failure != 0 ? failure : result;
}

long wake_waiters(Next& next, const Arguments& arguments, const Caller& caller, int count) {
  const long result = wake(next, arguments, caller);
  Lobby& lobby = lobby_of(arguments);
  if (lobby.sleepers.get() > 0) kernel(SYS_futex, &lobby.futex, FUTEX_WAKE_PRIVATE, count);
  return result;
}

}  // namespace

long condition_timed_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return timed_wait(next, arguments, caller, 2, ETIMEDOUT);
}

long condition_clock_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return timed_wait(next, arguments, caller, 3, ETIMEDOUT);
}

long c11_condition_timed_wait(Next& next, const Arguments& arguments, const Caller& caller) {
  return timed_wait(next, arguments, caller, 2, thrd_timedout);
}

long condition_signal(Next& next, const Arguments& arguments, const Caller& caller) {
  return wake_waiters(next, arguments, caller, 1);
}

long condition_broadcast(Next& next, const Arguments& arguments, const Caller& caller) {
  return wake_waiters(next, arguments, caller, INT_MAX);
}

}  // namespace causal::runtime::rule
