// Makes a thread pay what it owes. No pause lasts longer than the launcher allows; with no such limit, than 200 ms or
// the wait that it follows. If that leaves much unpaid, the slice is abandoned: every debt is forgiven, and the
// launcher keeps the slice out of the estimates.
#pragma once

#include "runtime/sampling/guard.h"

namespace causal::runtime {

// Pays what is owed, holding the CPU: a pause that slept would hand it to another thread, and the world would go on.
// Under a CPU quota it does sleep, since spinning would use the quota up.
void pay(Guard& guard);
// The same, and also for what other threads are still earning.
void pay_with_forecast(Guard& guard);
void pay_exactly(Guard& guard, Duration time);

// Whether the thread owes enough for `pay_asleep` to sleep.
bool owes_a_nap(Guard& guard);

// After `waited` for a timer or a device, the thread is not yet runnable in virtual time, so it must not hold a CPU.
// Another thread can end the pause by waking `futex`, which holds zero. The debt is then forgiven, as for any wake.
void pay_asleep(Guard& guard, Duration waited, const int* futex = nullptr);

}  // namespace causal::runtime
