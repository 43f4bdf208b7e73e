// The launcher's side of the shared memory. Whatever the program may have written is copied, then checked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "process/cpu_quota.h"
#include "process/procfs.h"
#include "process/shared_memory.h"
#include "session/layout.h"

namespace causal::experiments {

inline Instant now() { return std::chrono::steady_clock::now(); }

struct ModuleFile {
  std::string path;
  bool is_executable = false;
};

// What a slice speeds up.
struct Aim {
  std::span<const session::CodeRange> ranges;
  bool with_callees = false;
  session::WaitClass wait = session::WaitClass::kNone;
};

class Session {
 public:
  // A `period` of zero allows only timers.
  Session(Duration period, bool whole_stacks);
  ~Session();

  // The environment setting by which a program finds it.
  std::string setting() const;

  session::Orders& orders() { return *static_cast<session::Orders*>(orders_.data()); }
  session::Ledger& ledger() { return *static_cast<session::Ledger*>(ledger_.data()); }

  // For a slice that begins now.
  delay::Terms new_terms(double speedup);
  void publish(const delay::Terms& terms, const Aim& aim);
  // Delays stop soon unless this is called again.
  void keep_alive(Instant time);

  // Forgives every debt, and lets no more arise until the next slice. The runtime may do that too.
  void abandon_slice() { ledger().abandoned_slice.set(delay::SliceId{slices_}); }
  bool is_slice_abandoned() { return ledger().abandoned_slice.get() == delay::SliceId{slices_}; }

  const process::CpuQuota& quota() const { return quota_; }

  // Those that have arrived since the last call. They live until the next.
  std::vector<session::Sample>& take_samples();
  std::uint64_t lost_samples() const { return lost_samples_; }

  std::optional<ModuleFile> module(session::ModuleId id);
  // Enters a file before any process has, so that a breakpoint can name it.
  session::ModuleId enter_module(const std::string& path, bool is_executable);

  // The processes that joined and still run.
  std::vector<int> live_processes();
  bool has_users() const { return ledger_.is_in_use(); }

 private:
  process::SharedMemory orders_{sizeof(session::Orders)};
  process::SharedMemory ledger_{sizeof(session::Ledger)};
  process::CpuQuota quota_{process::processor_time().processors};
  std::string setting_;
  std::uint32_t slices_ = 0;
  std::vector<session::Sample> samples_;
  std::uint64_t samples_read_ = 0;
  std::uint64_t samples_written_before_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint32_t processes_read_ = 0;
  std::vector<int> processes_;
};

}  // namespace causal::experiments
