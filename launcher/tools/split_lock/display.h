// What `causal split-lock` prints.
#pragma once

#include <string>

#include "tools/split_lock/search.h"

namespace causal::split_lock {

std::string hit_text(const Hit& hit);
std::string latest_interval_text(const Findings& findings);
std::string findings_text(const Findings& findings);
std::string findings_json(const Findings& findings);

}  // namespace causal::split_lock
