// How much of each large mapping lies in huge pages.
#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "counters/records.h"

namespace causal::tlb {

struct LargeMapping {
  pid_t process = 0;
  counters::Mapping mapping;
  std::uint64_t resident_bytes = 0;
  std::uint64_t huge_bytes = 0;
  bool eligible = false;  // The kernel would give it transparent huge pages.
};

// Those of /proc/PID/smaps's text that have at least a huge page's worth resident.
std::vector<LargeMapping> large_mappings(pid_t process, const std::string& smaps);

// "always", "madvise" or "never"; empty for a kernel without transparent huge pages.
std::string transparent_huge_page_mode();

// A process's mappings go with it, so they are read now and then while it lives.
class CoverageWatch {
 public:
  void include(pid_t process) { waiting_.insert(process); }
  void poll();

  // From each process's largest reading; most resident first.
  std::vector<LargeMapping> largest() const;

 private:
  std::set<pid_t> waiting_;  // Those that have faulted since they were last read.
  pid_t last_read_ = 0;
  std::map<pid_t, std::vector<LargeMapping>> largest_;
  std::chrono::steady_clock::time_point next_reading_;
};

}  // namespace causal::tlb
