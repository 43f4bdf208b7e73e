// Gives the samples of one event to source lines and to mappings.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "counters/locator.h"
#include "counters/sampler.h"
#include "counters/watch.h"

namespace causal::tlb {

struct SiteCount {
  counters::Site site;
  std::string via;  // The system's library, or "kernel", in which the events of this line happened.
  std::uint64_t events = 0;
};

struct MappingCount {
  std::string name;
  std::uint64_t events = 0;
};

// Most events first.
struct Attributed {
  std::string name;
  std::uint64_t period = 1;
  std::string reason;  // Why there are no samples.
  std::uint64_t events = 0;
  std::vector<SiteCount> sites;
  std::vector<MappingCount> mappings;  // Only for an event that tells its data address.
};

class Attribution {
 public:
  Attribution(const counters::Event& event, std::uint64_t period, const counters::Watch& watch);

  // Calls `seen` with the process of each sample.
  void poll(const std::function<void(pid_t)>& seen);
  void stop();
  Attributed result(counters::Locator& locator, std::vector<std::string>& notes);

 private:
  struct Origin {
    counters::CodePoint code, caller;
    auto operator<=>(const Origin&) const = default;
  };

  void add(const counters::Sample& sample);

  Attributed result_;
  counters::Sampler sampler_;
  std::map<Origin, std::uint64_t> origins_;
  std::map<std::tuple<std::string, pid_t, counters::Address>, std::uint64_t> mappings_;
};

}  // namespace causal::tlb
