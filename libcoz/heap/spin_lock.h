#pragma once

#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <atomic>

#include "glibc/single_threaded.h"

namespace causal::heap {

// One byte, unlocked when zero. It goes on to sleep, so that a holder of lower priority gets to run.
class SpinLock {
 public:
  // A locked instruction costs as much as the work that it guards, and a process with one thread needs none.
  bool try_lock() {
    if (!glibc::is_single_threaded()) return !held_.exchange(true, std::memory_order_acquire);
    const bool was_held = held_.load(std::memory_order_relaxed);
    held_.store(true, std::memory_order_relaxed);
    return !was_held;
  }
  void unlock() { held_.store(false, std::memory_order_release); }

  void lock() {
    while (!try_lock()) [[unlikely]] {
        wait();
      }
  }

 private:
  [[gnu::noinline]] void wait() const {
    const timespec nap{0, 50'000};
    for (int round = 0; held_.load(std::memory_order_relaxed); round += round < 1000) {
      if (round == 1000) {
        syscall(SYS_nanosleep, &nap, nullptr);
      } else if (round > 980) {
        sched_yield();
      }
    }
  }

  std::atomic<bool> held_;
};

}  // namespace causal::heap
