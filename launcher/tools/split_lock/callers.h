// The call chain of a sample. Its user part is unwound from a copy of the stack, so no frame pointer is needed.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "counters/locator.h"

namespace causal::split_lock {

// The callers that lie further up the stack than this are not seen.
inline constexpr std::uint32_t kStackBytes = 8192;

struct ChainParts {
  bool user = false;
  bool kernel = false;
};

class Callers {
 public:
  Callers(ChainParts parts, const counters::AddressSpaces& spaces, counters::Locator& locator);
  ~Callers();

  // Innermost first, without the sampled instruction itself.
  std::vector<counters::CodePoint> of(const counters::Sample& sample);

 private:
  class Unwinder;

  Unwinder& unwinder_for(pid_t process);

  ChainParts parts_;
  const counters::AddressSpaces& spaces_;
  counters::Locator& locator_;
  std::map<pid_t, std::unique_ptr<Unwinder>> unwinders_;
};

}  // namespace causal::split_lock
