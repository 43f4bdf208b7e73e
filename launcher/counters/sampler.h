// Samples one event in some places, and hands the samples over in order of time, with the mappings as they then were.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "counters/address_spaces.h"
#include "counters/event.h"
#include "counters/ring.h"

namespace causal::counters {

struct Sampling {
  std::uint64_t period = 1;
  SampleLayout layout;
  std::size_t pages = 0;  // Of each CPU's ring; fewer if the kernel will not lock so many.
  bool switches = false;  // Record context switches too, so that a sample's `since_last` is time on the CPU.
};

class Sampler {
 public:
  using Consumer = std::function<void(const Sample&, std::chrono::nanoseconds time)>;

  Sampler(const Event& event, const Sampling& sampling, const std::vector<Place>& places, const Modes& modes);

  const std::string& reason() const { return reason_; }  // Why it takes no samples; empty if it does.

  // The newest records wait for the next call, since another CPU may still be writing older ones.
  void drain(const Consumer& consume);
  void finish(const Consumer& consume);

  const AddressSpaces& spaces() const { return spaces_; }

  // What was lost, and what to do about it.
  std::vector<std::string> notes() const;

 private:
  struct Source {
    Descriptor descriptor;
    int cpu = 0;
  };

  void open(const Event& event, const Sampling& sampling, const Place& place, const Modes& modes);
  bool map_rings(std::size_t pages, const SampleLayout& layout);
  void deliver(std::chrono::nanoseconds until, const Consumer& consume);

  std::string name_;
  std::string reason_;
  std::vector<Source> sources_;
  std::vector<Ring> rings_;
  std::vector<Record> pending_;
  AddressSpaces spaces_;
  std::map<int, std::chrono::nanoseconds> last_record_;  // By CPU.
  std::uint64_t lost_ = 0;
  bool throttled_ = false;
};

}  // namespace causal::counters
