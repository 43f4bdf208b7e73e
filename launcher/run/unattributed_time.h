// Adds up the sampled time that no target has, by where it was spent and why it has no line.
#pragma once

#include <map>
#include <string_view>
#include <tuple>

#include "delay/time.h"
#include "profile/records.h"

namespace causal::run {

// Where a sample that has no line was taken. The texts last as long as the run.
struct Whereabouts {
  std::string_view program;
  std::string_view binary;  // The one that best explains why. Empty for code in no file.
  std::string_view function;
  profile::Unattributed::Reason reason = profile::Unattributed::Reason::kUnknownPlace;
};

class UnattributedTime {
 public:
  void add(const Whereabouts& place, Duration time);

  // What has been added since the last call. Of each binary, only the leading functions are named.
  std::vector<profile::Unattributed> take();

 private:
  using Group = std::tuple<std::string_view, std::string_view, profile::Unattributed::Reason>;

  std::map<Group, std::map<std::string_view, Duration>> times_;
};

}  // namespace causal::run
