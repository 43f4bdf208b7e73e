// Holds the memory that a program shares with its launchers, and knows which processes have joined it.
#pragma once

#include <string>
#include <vector>

#include "base/proc/machine.h"
#include "base/process/cpu_quota.h"
#include "base/process/shared_memory.h"
#include "protocol/layout.h"

namespace causal::run {

class Segments {
 public:
  // A `period` of zero allows only timers.
  explicit Segments(Duration period);
  ~Segments() { finish(); }

  // The environment setting by which a program finds them.
  std::string setting() const;

  protocol::Orders& orders() { return *static_cast<protocol::Orders*>(orders_.data()); }
  protocol::Ledger& ledger() { return *static_cast<protocol::Ledger*>(ledger_.data()); }
  const process::CpuQuota& quota() const { return quota_; }

  // No launcher will join again, so the runtime may stop for good.
  void finish() { orders().finished.set(true); }

  // The processes that joined and still run.
  std::vector<int> live_processes();
  bool has_users() const { return ledger_.is_in_use(); }

 private:
  process::SharedMemory orders_{sizeof(protocol::Orders)};
  process::SharedMemory ledger_{sizeof(protocol::Ledger)};
  process::CpuQuota quota_{proc::processor_time().processors};
  std::uint32_t processes_read_ = 0;
  std::vector<int> processes_;
};

}  // namespace causal::run
