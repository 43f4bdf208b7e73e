// A timer that another thread sets on a dormant one, to signal it once as soon as it runs. Signal-safe.
#pragma once

#include "runtime/sampling/tick_timer.h"

namespace causal::runtime {

class Alarm {
 public:
  // By the thread itself, as it turns dormant.
  void allow(int thread_id) {
    cancel();
    state_.store(-thread_id);
  }

  // By any thread of the process. It does nothing unless the alarm is allowed and not yet set.
  void set() {
    int allowed = state_.load();
    if (allowed >= 0) return;
    const int timer = create_cpu_timer(-allowed);
    if (timer < 0) return;
    const itimerspec once{{}, to_timespec(10us)};
    kernel(SYS_timer_settime, timer, 0, &once, nullptr);
    if (!state_.compare_exchange_strong(allowed, timer + 1)) delete_cpu_timer(timer);
  }

  // By the thread itself.
  void cancel() {
    if (const int state = state_.exchange(0); state > 0) delete_cpu_timer(state - 1);
  }

 private:
  std::atomic<int> state_{0};  // The thread's id, negated, while it is allowed; then the timer's id plus one.
};

}  // namespace causal::runtime
