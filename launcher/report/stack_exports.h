// A profile's stacks, for other tools. They hold the sampled time, and no gains.
#pragma once

#include "base/exports/request.h"
#include "profile/profile.h"

namespace causal::report {

// Throws Error if a file cannot be written, or one is asked for and the profile has no stacks.
void export_stacks(const profile::Profile& profile, const exports::Request& request);

}  // namespace causal::report
