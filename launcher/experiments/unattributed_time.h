// Adds up the sampled time that no target has, by where it was spent and why it has no line.
#pragma once

#include <map>
#include <tuple>

#include "experiments/code_map.h"
#include "profile/records.h"

namespace causal::experiments {

class UnattributedTime {
 public:
  void add(const Whereabouts& place, Duration time);

  // What has been added since the last call. Of each binary, only the leading functions are named.
  std::vector<profile::Unattributed> take();

 private:
  using Group = std::tuple<const OpenBinary*, const OpenBinary*, profile::Unattributed::Reason>;

  std::map<Group, std::map<std::string_view, Duration>> times_;
};

}  // namespace causal::experiments
