// The memory that a program shares with its launchers, and the processes that have joined it.
#pragma once

#include <string>
#include <vector>

#include "base/process/cpu_quota.h"
#include "base/process/shared_memory.h"
#include "protocol/layout.h"

namespace causal::run {

class Segments {
 public:
  virtual ~Segments() = default;

  virtual protocol::Orders& orders() = 0;
  virtual protocol::Ledger& ledger() = 0;
  const process::CpuQuota& quota() const { return quota_; }

  // The processes that joined and still run.
  virtual std::vector<int> live_processes() = 0;
  virtual bool has_users() const = 0;
  // This launcher has done with them.
  virtual void finish() = 0;

  // Our ids for a thread that has given its own. They differ in a container.
  protocol::ThreadName outer_name(protocol::ThreadName inner);

 protected:
  // `process` is one that is under the program's quota.
  explicit Segments(const std::string& process);
  // A `period` of zero allows only timers.
  void prepare(Duration period, int seccomp_filters);

 private:
  process::CpuQuota quota_;
};

// For a program that this launcher starts.
class OwnSegments final : public Segments {
 public:
  explicit OwnSegments(Duration period);
  ~OwnSegments() override { finish(); }

  // The environment setting by which a program finds them.
  std::string setting() const;

  protocol::Orders& orders() override { return *static_cast<protocol::Orders*>(orders_.data()); }
  protocol::Ledger& ledger() override { return *static_cast<protocol::Ledger*>(ledger_.data()); }
  std::vector<int> live_processes() override;
  bool has_users() const override { return ledger_.is_in_use(); }
  // No launcher will join again, so the runtime may stop for good.
  void finish() override { orders().finished.set(true); }

 private:
  process::SharedMemory orders_{sizeof(protocol::Orders)};
  process::SharedMemory ledger_{sizeof(protocol::Ledger)};
  std::uint32_t processes_read_ = 0;
  std::vector<int> processes_;
};

}  // namespace causal::run
