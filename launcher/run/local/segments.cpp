#include "run/local/segments.h"

#include <fmt/format.h>
#include <unistd.h>

#include "protocol/seccomp.h"

namespace causal::run {

Segments::Segments(Duration period) {
  protocol::Orders& shared = orders();
  shared.version = protocol::kVersion;
  shared.holder = getpid();
  shared.period.set(period);
  shared.shortest_period = period;
  shared.seccomp_filters = protocol::seccomp_filters();
  shared.has_cpu_quota = quota_.exists();
  shared.ticks_interrupt = period > 0ns && proc::cpu_timers_interrupt_calls();
}

std::string Segments::setting() const {
  return fmt::format("{}={}:{}", protocol::kVariable, orders_.address_text(), ledger_.address_text());
}

std::vector<int> Segments::live_processes() {
  constexpr std::uint32_t kRecent = protocol::Ledger::kRecentProcesses;
  const std::uint32_t count = ledger().health.processes.get();
  for (std::uint32_t n = count - std::min(count - processes_read_, kRecent); n != count; ++n) {
    processes_.push_back(ledger().process_ids[n % kRecent].get());
  }
  processes_read_ = count;
  std::sort(processes_.begin(), processes_.end());
  processes_.erase(std::unique(processes_.begin(), processes_.end()), processes_.end());
  // Ids are reused, and the program may have written any number here.
  std::erase_if(processes_, [&](int id) { return id <= 0 || id == getpid() || !ledger_.is_mapped_by(id); });
  return processes_;
}

}  // namespace causal::run
