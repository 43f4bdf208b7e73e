#include "run/local/segments.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/proc/machine.h"
#include "base/proc/processes.h"
#include "protocol/seccomp.h"

namespace causal::run {

Segments::Segments(const std::string& process) : quota_(proc::processor_time().processors, "/", process) {}

void Segments::prepare(Duration period, int seccomp_filters) {
  protocol::Orders& shared = orders();
  shared.period.set(period);
  shared.shortest_period = period;
  shared.seccomp_filters = seccomp_filters;
  shared.has_cpu_quota = quota_.exists();
  shared.ticks_interrupt = period > 0ns && proc::cpu_timers_interrupt_calls();
}

protocol::ThreadName Segments::outer_name(protocol::ThreadName inner) {
  if (orders().holder != 0) return inner;
  for (const int id : live_processes()) {
    if (proc::inner_id_of(id, id) != inner.process) continue;
    if (id == inner.process) return inner;
    for (const int thread : proc::threads_of(id)) {
      if (proc::inner_id_of(id, thread) == inner.thread) return {id, thread};
    }
  }
  return {};
}

OwnSegments::OwnSegments(Duration period) : Segments("self") {
  orders().version = protocol::kVersion;
  orders().holder = getpid();
  prepare(period, protocol::seccomp_filters());
}

std::string OwnSegments::setting() const {
  return fmt::format("{}={}:{}", protocol::kVariable, orders_.address_text(), ledger_.address_text());
}

std::vector<int> OwnSegments::live_processes() {
  constexpr std::uint32_t kRecent = protocol::Ledger::kRecentProcesses;
  const std::uint32_t count = ledger().processes.get();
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
