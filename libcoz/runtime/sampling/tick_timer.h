// A timer on one thread's CPU time, which fires at each tick of the scheduler that finds the thread running.
// It is the whole sampler for young threads and where perf events are refused. Unlike an unprivileged perf event it
// also sees time in the kernel: its signal arrives as the thread returns to the line that caused it.
#pragma once

#include <csignal>

#include "runtime/sampling/kernel.h"
#include "runtime/sampling/process.h"

namespace causal::runtime {

class TickTimer {
 public:
  struct Ticks {
    Duration user{};
    Duration system{};
  };

  bool start(int thread_id) {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = protocol::kSignal;
    event._sigev_un._tid = thread_id;
    if (!running_) {
      running_ =
          process.timers_left.add(-1) >= 0 && kernel(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &id_) == 0;
      if (!running_) process.timers_left.add(1);
    }
    // Shorter than any tick, so that even a thread that lives for less than one has its fair chance of a sample.
    set_interval(10us);
    return running_;
  }

  void set_interval(Duration cpu_time) const {
    const itimerspec every{to_timespec(cpu_time), to_timespec(cpu_time)};
    if (running_) kernel(SYS_timer_settime, id_, 0, &every, nullptr);
  }

  bool is_running() const { return running_; }

  void stop() {
    if (!running_) return;
    running_ = false;
    kernel(SYS_timer_delete, id_);
    process.timers_left.add(1);
  }

  // The time that the kernel has booked since the last call. Several ticks in one system call make one signal.
  Ticks take() {
    const Duration user = read_clock(kUserClock);
    const Duration system = read_clock(kUserAndSystemClock) - user;
    const Ticks ticks{std::max(user - seen_.user, 0ns), std::max(system - seen_.system, 0ns)};
    seen_ = {user, system};
    return ticks;
  }

 private:
  // The calling thread's CPUCLOCK_PROF and CPUCLOCK_VIRT, as the kernel's posix-timers.h encodes them.
  static constexpr clockid_t kUserAndSystemClock = -4;
  static constexpr clockid_t kUserClock = -3;

  int id_ = 0;
  bool running_ = false;
  Ticks seen_;
};

}  // namespace causal::runtime
