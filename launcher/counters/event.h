// What to count, where, and in which modes.
#pragma once

#include <sys/types.h>

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "counters/machine.h"

namespace causal::counters {

// The modes in which an event is counted. By default they are those chosen for the target.
enum class Privilege { kTargets, kUser, kKernel, kBoth };

// The fields of perf_event_attr that select an event.
struct Encoding {
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;
  std::vector<int> cpus = {};  // The cores that have it, on a hybrid processor; otherwise empty.
  Privilege privilege = Privilege::kTargets;
  bool guests_only = false;

  bool exists_on(int cpu) const;
};

struct Event {
  std::string name;
  std::vector<Encoding> encodings;  // One for each kind of core that has the event.
  bool partial = false;             // Some kind of core lacks it.
};

// A generic hardware or cache event is asked of each of `pmus`: by itself it would see one kind of core only.
Event make_event(std::string name, const Encoding& encoding, const std::vector<CorePmu>& pmus = hybrid_pmus());

// A name that libpfm4 knows, as in "page-faults", "cycles:k", "r10f4" or "SQ_MISC:BUS_LOCK". Throws Error.
Event named_event(const std::string& name);

// A thread on any CPU, a CPU for any thread, or a cgroup's threads on one CPU.
struct Place {
  pid_t thread = -1;  // 0 is the caller.
  int cpu = -1;
  int cgroup = -1;  // A descriptor of its folder.

  auto operator<=>(const Place&) const = default;
};

struct Modes {
  bool from_exec = false;  // Only what the thread goes on to start is counted, from its exec.
  bool kernel = false;
  bool guests_only = false;
};

}  // namespace causal::counters
