// Watches, through /proc, for what the run does not control: other programs, the host, and the kernel's placing of
// threads.
#pragma once

#include <map>
#include <vector>

#include "base/proc/machine.h"

namespace causal::diagnosis {

class LoadWatch {
 public:
  // Call it about once a second, with the run's live processes.
  void look(const std::vector<int>& processes);

  // The run has been stopped since the last look, so what the machine did meanwhile does not matter.
  void skip() { machine_ = {}; }

  // Of the processors' time, while they had none to spare.
  double others_share() const { return capacity_ > 0 ? crowded_ / capacity_ : 0; }
  // Of the time in which processors had work, taken by the host. It is counted in ticks, so it needs a second of work.
  double stolen_share() const { return busy_ > 1000 ? stolen_ / busy_ : 0; }
  // Of the time, in which a thread waited for a processor although half of one or more was idle.
  double packed_share() const { return elapsed_ > 0 ? packed_ / elapsed_ : 0; }
  // The same, while less was idle.
  double queued_share() const { return elapsed_ > 0 ? queued_ / elapsed_ : 0; }

 private:
  proc::ProcessorTime machine_;
  std::map<int, std::chrono::milliseconds> cpu_;
  double busy_ = 0;  // In milliseconds, like those below.
  double stolen_ = 0;
  double crowded_ = 0;
  double capacity_ = 0;
  double packed_ = 0;
  double queued_ = 0;
  double elapsed_ = 0;
};

}  // namespace causal::diagnosis
