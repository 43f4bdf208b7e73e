// Finds the locked instructions beside a sampled address. Each function is decoded once.
#pragma once

#include <map>

#include "counters/locator.h"
#include "tools/split_lock/locked_access.h"

namespace causal::split_lock {

struct Neighbours {
  bool readable = false;  // False for generated code, and for code whose function has no known start.
  const LockedAccess* ending_here = nullptr;
  const LockedAccess* starting_here = nullptr;
};

class LockFinder {
 public:
  explicit LockFinder(counters::Locator& locator) : locator_(locator) {}

  // The pointers live as long as the finder.
  const Neighbours& at(const counters::CodePoint& point);

 private:
  counters::Locator& locator_;
  std::map<counters::CodePoint, Neighbours> points_;
  std::map<std::pair<const symbols::Binary*, symbols::FileAddress>, std::map<std::uint64_t, LockedAccess>> functions_;
};

}  // namespace causal::split_lock
