#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"

namespace causal::counters {

// Refuses a command line for which `holds` is false.
inline void require(bool holds, const std::string& cause, const std::string& remedy) {
  if (!holds) throw Error(cause, remedy, exit_status::kUsage);
}

inline std::uint64_t positive(const std::string& flag, std::int64_t value) {
  require(value > 0, flag + " cannot be " + std::to_string(value), "Give 1 or more.");
  return static_cast<std::uint64_t>(value);
}

}  // namespace causal::counters
