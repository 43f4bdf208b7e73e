#pragma once

#include "profile/profile.h"

namespace causal::analysis {

// The stacks of several runs as one tree, without those that have no time.
profile::Stacks merged_stacks(const std::vector<profile::Run>& runs);

}  // namespace causal::analysis
