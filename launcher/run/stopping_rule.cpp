#include "run/stopping_rule.h"

#include "run/tuning.h"

namespace causal::run {

bool StoppingRule::is_sure(const std::string& point, profile::TargetKind kind, double precision) {
  std::map<TargetId, analysis::Interval> intervals;
  const std::vector<analysis::Finding>& findings = recording_.estimates(point, kind).findings;
  for (const analysis::Finding& finding : findings) {
    if (finding.best_gain.interval) intervals[finding.id] = *finding.best_gain.interval;
  }
  const auto is_known = [&](TargetId target) {
    return intervals.contains(target) && intervals[target].high - intervals[target].low <= 2 * precision;
  };
  std::vector<TargetId> rivals = candidates(options_, {kind}, targets_, recording_);
  std::erase_if(rivals, [&](TargetId target) { return targets_[target].kind != kind; });
  if (findings.empty()) return rivals.empty() && recording_.experiments() > 0;
  const analysis::Finding& leader = findings.front();
  if (!is_known(leader.id) || leader.experiments < 2 * std::size_t{tuning::kExperimentsBeforeShape}) return false;
  const double to_beat = std::max(intervals[leader.id].low, precision);
  return std::ranges::all_of(rivals, [&](TargetId target) {
    const double most = std::min(recording_.activity(target), intervals.contains(target) ? intervals[target].high : 1);
    return is_known(target) || (options_.fixed.empty() && most < to_beat);
  });
}

bool StoppingRule::is_met(const std::vector<std::string>& points) {
  bool holds = options_.precision && !points.empty();
  for (const std::string& point : points) {
    for (const profile::TargetKind kind : options_.kinds) holds = holds && is_sure(point, kind, *options_.precision);
  }
  sure_since_ = holds ? std::optional(sure_since_.value_or(recording_.slices())) : std::nullopt;
  return sure_since_ && 4 * recording_.slices() >= 5 * *sure_since_;
}

}  // namespace causal::run
