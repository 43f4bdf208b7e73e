// Gates on a recording, for CI.
#pragma once

#include "base/cli/command.h"
#include "tools/heap/analysis.h"

namespace causal::heap {

struct Limits {
  std::optional<std::int64_t> peak_bytes, leaked_bytes;

  bool is_empty() const { return !peak_bytes && !leaked_bytes; }
  void add_options(std::vector<cli::Option>& options);

  // Throws Error, with the status of a tripped gate, if any process is above a limit or nothing was recorded.
  void enforce(const Analysis& analysis) const;
};

}  // namespace causal::heap
