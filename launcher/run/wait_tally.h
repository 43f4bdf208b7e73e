// Adds up, for each slice, where threads waited for one another.
#pragma once

#include <map>
#include <tuple>

#include "run/subject.h"

namespace causal::run {

class WaitTally {
 public:
  // Each place is added to `places` when it is first seen.
  explicit WaitTally(std::vector<profile::WaitPlace>& places) : places_(places) {}

  void add(const Wait& wait);
  void begin_slice() { in_slice_.clear(); }

  // By index into the places: the shares of a slice that took this long.
  std::vector<std::pair<std::size_t, double>> shares(Duration slice) const;

 private:
  std::vector<profile::WaitPlace>& places_;
  std::map<std::tuple<const profile::Frame*, const profile::Frame*, std::string_view>, std::size_t> indices_;
  std::map<std::size_t, Duration> in_slice_;
};

}  // namespace causal::run
