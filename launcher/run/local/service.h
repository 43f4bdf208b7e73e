// A program that was started dormant, as a launcher finds it and holds it; see libcoz/protocol/service.h.
#pragma once

#include "protocol/service.h"
#include "run/local/segments.h"

namespace causal::run {

class Service final : public Segments {
 public:
  // The process itself, or else the first of its descendants that is of a service. Throws Error if there is none.
  static int find(int process);
  // Whether it is under no seccomp filter but those that we are under.
  static bool has_our_filters(int process);

  // `process` is as find() gives it. Throws Error if the service is not ours to profile, or another launcher has it.
  Service(int process, Duration period);
  ~Service() override;

  protocol::Orders& orders() override { return memory_->orders; }
  protocol::Ledger& ledger() override { return memory_->ledger; }
  std::vector<int> live_processes() override;
  bool has_users() const override;
  void finish() override {}

 private:
  bool is_member(int process) const;

  Descriptor file_;
  std::uint64_t inode_ = 0;
  protocol::ServiceMemory* memory_ = nullptr;
  std::vector<int> processes_;
  std::optional<std::uint32_t> joined_;  // How many had joined when `processes_` was made.
};

}  // namespace causal::run
