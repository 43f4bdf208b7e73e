// This process's membership of the run.
#pragma once

#include "protocol/layout.h"

namespace causal::runtime {

struct Process {
  const protocol::Orders* orders = nullptr;
  protocol::Ledger* ledger = nullptr;  // Null unless it has joined.
  int id = 0;
  Duration tick{};  // Of the scheduler.
  Relaxed<bool> may_use_perf;
  Relaxed<bool> sandboxed;  // Any system call of ours might now kill it.
  Relaxed<int> perf_threads;
  Relaxed<Instant> last_wait_sample;
  Relaxed<long> timers_left;  // Each takes one of the user's queued signals.
};

inline constinit Process process;

// Joins on the first call, which may come before our constructor. False if there is no run to join.
bool join_run();

}  // namespace causal::runtime
