// Whether a change worked: what was predicted for the code that changed, and what it delivered.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report.h"
#include "analysis/series.h"

namespace causal::analysis {

// The mean cost in the baselines, with an interval that allows for drift. Missing if there are too few.
std::optional<Bounded> measure_cost(const Series& series);

// The share by which visits came slower in the experiments and their baselines together than in the baselines alone.
std::optional<double> slowed_by(const Series& series);

std::map<std::string, TargetCost> measure_target_costs(const profile::Profile& profile, const Series& series,
                                                       profile::TargetKind kind);

std::optional<Bounded> delivered_gain(const PointReport& now, const PointReport& before);

// A target in the baseline and now. One side is null where it is gone or new.
struct Counterparts {
  const profile::KnownTarget* before = nullptr;
  const profile::KnownTarget* now = nullptr;
};

std::vector<Change> find_changes(const PointReport& now, const PointReport& before,
                                 const std::vector<Counterparts>& targets);

}  // namespace causal::analysis
