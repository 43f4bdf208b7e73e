// Tells a profile's builds and loads apart, so that a report is about one program and not a blend of its versions.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "analysis/report.h"
#include "profile/profile.h"

namespace causal::analysis {

using BuildNumbers = std::set<std::size_t>;

// Every run is in one of them. None is marked as shown.
std::vector<Build> find_builds(const profile::Profile& profile);

// The latest of each input file, but for those whose program a later one has rebuilt.
// With `each_host`, the latest of each host in each file.
BuildNumbers latest_builds(const profile::Profile& profile, const std::vector<Build>& builds, bool each_host);

// The last to be run before all of `shown`, with the same command if there is one. Empty if there is none.
BuildNumbers previous_build(const std::vector<Build>& builds, const BuildNumbers& shown);

// `profile` with only the runs of these builds, and with its targets as those runs described them.
profile::Profile only_builds(profile::Profile profile, const std::vector<Build>& builds, const BuildNumbers& numbers);

}  // namespace causal::analysis
