// Puts a run's slowdowns together from their records, which name targets and waits by number.
#pragma once

#include <functional>
#include <unordered_map>

#include "profile/profile.h"
#include "profile/syntax.h"

namespace causal::profile {

class SlowdownReader {
 public:
  void take_target(const ParsedRecord& record, TargetId target);
  void take_wait(const ParsedRecord& record, std::vector<WaitPlace>& waits);

  // Missing if the record is damaged, or needs one that was lost.
  std::optional<Slowdown> read(const ParsedRecord& record,
                               const std::function<PointId(std::string_view)>& point_named) const;

 private:
  // By their numbers in the file.
  std::unordered_map<double, TargetId> targets_;
  std::unordered_map<double, std::size_t> waits_;
};

}  // namespace causal::profile
