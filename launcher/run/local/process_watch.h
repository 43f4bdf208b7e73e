// Stays with a program that is not the launcher's child. A signal that would end the launcher ends only the run.
#pragma once

#include <functional>

#include "base/files/descriptor.h"
#include "run/local/processes.h"

namespace causal::run {

class ProcessWatch final : public Processes {
 public:
  // Make it before any thread that takes signals.
  explicit ProcessWatch(std::function<bool()> is_alive);
  ~ProcessWatch() override;

  // Waits end early while this descriptor can be read. A negative one is none.
  void wake_for(int descriptor) { other_ = descriptor; }

  bool wait_until(Instant time) override;
  bool take_stopped() override { return false; }
  std::optional<process::Exit> exit() const override { return std::nullopt; }
  unsigned runs() const override { return 0; }
  bool is_interrupted() const override { return is_interrupted_; }

 private:
  std::function<bool()> is_alive_;
  sigset_t original_mask_{};
  Descriptor signals_;
  int other_ = -1;
  Instant next_look_;
  bool has_ended_ = false;
  bool is_interrupted_ = false;
};

}  // namespace causal::run
