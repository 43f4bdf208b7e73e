#include "run/diagnosis/load_watch.h"

#include <algorithm>

#include "base/proc/machine.h"
#include "base/proc/processes.h"

namespace causal::diagnosis {

void LoadWatch::look(const std::vector<int>& processes) {
  std::map<int, std::chrono::milliseconds> cpu;
  std::chrono::milliseconds own{};
  for (const int id : processes) {
    cpu[id] = proc::cpu_time_of(id);
    own += std::max(cpu[id] - cpu_[id], {});
  }
  const proc::ProcessorTime machine = proc::processor_time();
  const auto busy = static_cast<double>((machine.busy - machine_.busy).count());
  const auto idle = static_cast<double>((machine.idle - machine_.idle).count());
  // The last moments of a process that has ended are on no one's account.
  const bool one_ended =
      std::any_of(cpu_.begin(), cpu_.end(), [&](const auto& entry) { return !cpu.contains(entry.first); });
  if (machine_.busy.count() > 0 && !one_ended) {
    capacity_ += busy + idle;
    const double others = std::max(busy - static_cast<double>(own.count()), 0.0);
    if (idle < 0.1 * busy) crowded_ += others;
  }
  if (machine_.busy.count() > 0 && machine.processors > 0) {
    const double elapsed = (busy + idle) / machine.processors;
    elapsed_ += elapsed;
    busy_ += busy;
    stolen_ += static_cast<double>((machine.stolen - machine_.stolen).count());
    (idle > elapsed / 2 ? packed_ : queued_) += static_cast<double>((machine.stalled - machine_.stalled).count());
  }
  machine_ = machine;
  cpu_ = std::move(cpu);
}

}  // namespace causal::diagnosis
