// Puts a run's stacks together from their records. A record that was lost costs only the stacks that need it.
#pragma once

#include <unordered_map>

#include "profile/stacks.h"
#include "profile/syntax.h"

namespace causal::profile {

class StackReader {
 public:
  static bool is_for_stacks(const ParsedRecord& record);

  // Its times count by this `share`.
  void take(const ParsedRecord& record, double share, Stacks& stacks);

 private:
  void take_frame(const ParsedRecord& record, Stacks& stacks);

  // By their numbers in the file.
  std::unordered_map<double, FrameId> frames_;
  std::unordered_map<double, NodeId> nodes_{{0, kNoCaller}};
  std::vector<std::size_t> depths_{0};
  double total_ = 0;
};

}  // namespace causal::profile
