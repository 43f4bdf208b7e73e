// Finds the calls, or the functions, that have the same samples, because there is only one way through them.
// An experiment on one member of such a chain is an experiment on all. A chain of calls may end in a line.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/series.h"

namespace causal::analysis {

class Chains {
 public:
  Chains() = default;
  // There are none for other kinds, or without stacks.
  Chains(const profile::Profile& profile, const Runs& runs, profile::TargetKind kind);

  // Itself, if it is in no chain.
  profile::TargetId innermost_of(profile::TargetId target) const;
  // Those of its chain, innermost first. Only itself, if it is in none.
  std::vector<profile::TargetId> members_of(profile::TargetId target) const;

  // The function in which a call spends most of its time. Empty if that is not known.
  std::string callee_of(profile::TargetId call) const;

 private:
  std::map<profile::TargetId, profile::TargetId> inner_, outer_;  // The next member on each side.
  std::map<profile::TargetId, std::map<std::string, double>> callees_;
};

}  // namespace causal::analysis
