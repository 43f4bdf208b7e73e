// A timer on one thread's CPU time, which fires at each tick of the scheduler that finds the thread running.
// It is the whole sampler for young threads and where perf events are refused. Unlike an unprivileged perf event it
// also sees time in the kernel: its signal arrives as the thread returns to the line that caused it.
#pragma once

#include <csignal>

#include "runtime/sampling/kernel.h"
#include "runtime/sampling/process.h"

namespace causal::runtime {

// It counts the CPU time of this thread of the process, and signals that thread. -1 if there is none to be had.
inline int create_cpu_timer(int thread_id) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = protocol::kSignal;
  event._sigev_un._tid = thread_id;
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread_id) << 3 | 6);  // As in posix-timers.h.
  int id = -1;
  if (process.timers_left.add(-1) < 0 || kernel(SYS_timer_create, clock, &event, &id) != 0) process.timers_left.add(1);
  return id;
}

inline void delete_cpu_timer(int id) {
  kernel(SYS_timer_delete, id);
  process.timers_left.add(1);
}

class TickTimer {
 public:
  struct Ticks {
    Duration user{};
    Duration system{};
  };

  // The usual interval is shorter than any tick, so that even a thread that lives for less has its chance of a sample.
  bool start(int thread_id, Duration interval = 10us) {
    if (!running_) id_ = create_cpu_timer(thread_id);
    running_ = id_ >= 0;
    const itimerspec every{to_timespec(interval), to_timespec(interval)};
    if (running_) kernel(SYS_timer_settime, id_, 0, &every, nullptr);
    return running_;
  }

  bool is_running() const { return running_; }

  void stop() {
    if (!running_) return;
    running_ = false;
    delete_cpu_timer(id_);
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
