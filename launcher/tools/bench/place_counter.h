// Counts visits to lines and functions of unedited programs, with hardware breakpoints. Each process waits at its start
// while they are set, and its threads and forked children inherit them.
#pragma once

#include <map>
#include <tuple>

#include "base/proc/processes.h"
#include "run/options.h"
#include "tools/bench/results.h"
#include "tools/bench/runner.h"

namespace causal::bench {

class PlaceCounter {
 public:
  // Throws Error if there are no breakpoints.
  PlaceCounter(const std::vector<std::string>& places, std::size_t commands);

  const std::string& socket_name() const { return socket_name_; }
  int listener() const { return listener_.number(); }
  // For when the listener is readable.
  void admit_process();

  void begin_run();
  // For which the run's processes have waited while their binaries were searched.
  std::chrono::nanoseconds time_searching() const { return searching_; }
  void record(const Run& run, Result& result);

  std::vector<std::string> notes() const;

 private:
  struct Entries {
    bool is_in_scope = false;
    std::vector<std::vector<std::uint64_t>> by_place;  // Offsets from the start of the mapping.
  };

  struct Event {
    std::size_t place = 0;
    bool is_in_scope = false;  // A binary that is out of scope serves only where none in scope has the place.
    int process = 0;
    Descriptor descriptor;
    std::uint64_t before = 0;  // Its count when this run began.
    std::size_t idle_runs = 0;
  };

  const Entries& entries_in(const proc::Mapping& mapping, bool is_executable);
  void set_breakpoint(std::size_t place, bool is_in_scope, int process, std::uint64_t address);

  std::vector<run::Place> places_;
  std::string socket_name_;
  Descriptor listener_;
  std::map<std::tuple<std::string, std::filesystem::file_time_type, std::uint64_t>, Entries> entries_;
  std::vector<Event> events_;
  std::vector<std::string> troubles_;  // By place: why it cannot be counted.
  // The event of a process that has ended lives on in the children that it forked, as in a daemon. So it is closed only
  // after it has counted nothing for two rounds.
  std::size_t most_idle_runs_;
  std::chrono::nanoseconds searching_{};
  std::set<std::string> frequent_;
};

}  // namespace causal::bench
