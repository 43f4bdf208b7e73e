// Decides whether a recording goes on after its program has ended. A daemon is followed; a helper of the system's that
// was merely left behind is not. Orphans are looked for and not adopted, so that nothing changes for them.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>

#include "tools/heap/watched_process.h"

namespace causal::heap {

class DaemonWatch {
 public:
  // `setting` is the entry that the run's processes have in their environment.
  explicit DaemonWatch(std::string setting) : setting_(std::move(setting)) {}

  void note_ended(const WatchedProcess& process);

  // Asked again and again once the program has ended. `is_session_mapped` tells of processes that are not yet `live`.
  bool should_wait(Nanoseconds now, const std::list<WatchedProcess>& live, bool is_session_mapped);

 private:
  // Says that it waits, if it has done so for long enough to be noticed.
  bool follows(Nanoseconds now, int id, const std::string& program, std::int64_t peak_bytes);

  std::string setting_;
  bool has_run_users_program_ = false;
  std::string largest_program_;  // Of the processes that have ended.
  std::int64_t largest_peak_ = 0;
  std::set<std::string> followed_;
  std::optional<Nanoseconds> first_asked_;
  Nanoseconds last_followed_{};
  Nanoseconds next_roll_call_{};
  bool has_said_so_ = false;
};

}  // namespace causal::heap
