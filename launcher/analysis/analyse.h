// A profile's whole report: the estimator's findings for each point, with the doubts and notes that bear on them.
#pragma once

#include <string>
#include <vector>

#include "analysis/report.h"
#include "profile/profile.h"

namespace causal::analysis {

struct Question {
  profile::TargetKind by = profile::TargetKind::kLine;
  bool split_hosts = false;
  std::vector<std::string> points;  // Empty for all.
  bool finds_phases = true;         // False where the profile was cut to a window of time.
};

// The kinds of target that were sped up, lines first.
std::vector<profile::TargetKind> kinds_in(const profile::Profile& profile);

Report analyse(const profile::Profile& profile, const Question& question);

}  // namespace causal::analysis
