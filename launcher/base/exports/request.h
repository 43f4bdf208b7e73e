// The files to which stacks are to be exported, for other tools.
#pragma once

#include <optional>
#include <string>

namespace causal::exports {

struct Request {
  std::optional<std::string> pprof;
  std::optional<std::string> folded;

  bool is_empty() const { return !pprof && !folded; }
};

}  // namespace causal::exports
