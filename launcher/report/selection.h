// Reads the files of a request, and picks from them the builds that it asks for.
#pragma once

#include <optional>
#include <vector>

#include "profile/profile.h"
#include "report/report.h"

namespace causal::report {

struct Selection {
  profile::Profile shown;
  std::optional<profile::Profile> baseline;
  std::vector<analysis::Build> builds;  // All that the inputs hold.
};

// Each profile's notes say what was left out of it or pooled in it.
Selection select(const Request& request);

}  // namespace causal::report
