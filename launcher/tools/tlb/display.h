// What `causal tlb` prints.
#pragma once

#include <string>

#include "tools/tlb/observation.h"

namespace causal::tlb {

std::string latest_interval_text(const Observation& seen);

// `top` limits each list.
std::string observation_text(const Observation& seen, std::size_t top);
std::string observation_json(const Observation& seen);

}  // namespace causal::tlb
