// This process's membership of the run.
#pragma once

#include "protocol/layout.h"

namespace causal::runtime {

struct Process {
  const protocol::Orders* orders = nullptr;
  protocol::Ledger* ledger = nullptr;  // Null unless it has joined.
  int id = 0;
  int seccomp_filters = 0;  // When it joined.
  Duration tick{};          // Of the scheduler.
  bool has_room_for_signals = false;
  Relaxed<std::uint32_t> arrivals;  // As the ledger had them when its threads were last roused.
  Relaxed<bool> sandboxed;          // Any system call of ours might now kill it.
  Relaxed<int> perf_threads;
  Relaxed<Instant> last_wait_sample;
  Relaxed<long> timers_left;  // Each takes one of the user's queued signals.
};

inline constinit Process process;

// Also for a process that has not joined.
[[gnu::always_inline]] inline bool is_sampling() {
  return process.ledger != nullptr && process.ledger->attention.get() == protocol::Attention::kSampling;
}

// Notices a launcher that has stopped renewing its orders, and whose threads are then to turn dormant.
inline void check_launcher(Instant time) {
  if (time > process.orders->valid_until.get() && process.orders->holder == 0)
    process.ledger->attention.set(protocol::Attention::kDormant);
}

// Joins on the first call, which may come before our constructor. False if there is no run to join.
bool join_run();

}  // namespace causal::runtime
