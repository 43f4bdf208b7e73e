#include "analysis/doubts.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/tuning.h"
#include "profile/names.h"

namespace causal::analysis {
namespace {

using Effect = DoubtRule::Effect;

bool concerns(const DoubtRule& rule, const profile::Note& note, const profile::Point& point) {
  if (rule.scope == DoubtRule::Scope::kAll) return true;
  const bool is_latency = point.kind == profile::PointKind::kLatency;
  if (is_latency != (rule.scope == DoubtRule::Scope::kNamedLatencies)) return false;
  const std::size_t colon = note.cause.find(':');
  return colon == std::string::npos ||
         (',' + note.cause.substr(colon + 1) + ',').find(", " + point.name + ',') != std::string::npos;
}

// What is left of such a run is its unusual moments.
bool is_mostly_marked(const profile::Run& run) {
  std::size_t marked = 0;
  for (const auto& [mark, count] : run.marked) marked += mark == profile::name_of(profile::Mark::kFailed) ? 0 : count;
  return marked > run.slices.size() + run.slowdowns.size();
}

bool is_grave(const DoubtRule* rule) { return rule->effect >= Effect::kWithholdsGains; }

bool overturns(const DoubtRule& rule, const Finding& finding) {
  if (rule.effect == Effect::kWithholds) return true;
  if (rule.effect == Effect::kWithholdsGains) return finding.verdict == Verdict::kGain;
  Bounded gain = finding.best_gain;
  widen(gain, {&rule, 1}, 1);
  if (!gain.interval) return false;
  switch (finding.verdict) {
    case Verdict::kGain: return gain.interval->low <= 0;
    case Verdict::kContention: return gain.interval->high >= 0;
    case Verdict::kNoGain: return gain.interval->high >= tuning::kNegligibleGain;
    default: return false;
  }
}

void weigh(Finding& finding, const std::vector<DoubtRule>& rules) {
  const auto fatal = std::ranges::find_if(rules, [&](const DoubtRule& rule) { return overturns(rule, finding); });
  finding.noise = finding.best_gain.interval;
  widen(finding.best_gain, rules, 1);
  widen(finding.slope, rules, HUGE_VAL);
  if (fatal == rules.end()) return;
  // A gain that is no longer sure may still be surely small.
  const bool is_small = fatal->effect == Effect::kWidens && finding.best_gain.interval &&
                        finding.best_gain.interval->high < tuning::kNegligibleGain;
  finding.verdict = is_small ? Verdict::kNoGain : Verdict::kNotEnoughData;
  if (!is_small) finding.doubt = fatal->id;
}

// Only slowdowns tell whether the clients send more to a server that answers sooner.
std::optional<DoubtRule> doubt_of_rate(const PointReport& point) {
  const Interval sum = point.sum && point.sum->sum.interval ? *point.sum->sum.interval : Interval{0, 1};
  if (point.point.kind == profile::PointKind::kLatency || sum.low > tuning::kLeastSumOfClosedLoad) return std::nullopt;
  return *doubt_rule(sum.high < tuning::kMostSumOfFixedLoad ? "fixed-rate" : "unknown-rate");
}

}  // namespace

Doubts::Doubts(const Runs& runs, const profile::Point& point) {
  // Each launcher of a job has its own rank, so any rank but the first shows that there were several.
  const bool has_ranks = std::ranges::any_of(runs, [](auto* run) { return run->startup.rank.value_or(0) > 0; });
  for (const profile::Run* run : runs) {
    std::vector<const DoubtRule*>& rules = by_run_[run];
    for (const profile::Note& note : run->notes) {
      const DoubtRule* rule = doubt_rule(note.id);
      if (rule != nullptr && concerns(*rule, note, point)) rules.push_back(rule);
    }
    if (has_ranks && run->startup.rank) rules.push_back(doubt_rule("ranks"));
    if (run->startup.sampler == "timer") rules.push_back(doubt_rule("timer-only"));
    if (is_mostly_marked(*run)) rules.push_back(doubt_rule("marked"));
  }
}

std::size_t Doubts::keep_clean_runs(Series& series, const profile::Profile& profile, profile::TargetKind kind) const {
  std::set<const profile::Run*> dropped;
  const auto drop = [&](auto is_doubt, double least_share) {
    const auto is_doubted = [&](const Observation& one) { return std::ranges::any_of(by_run_.at(one.run), is_doubt); };
    double all = 0;
    double clean = 0;
    bool has_baseline = false;
    for (const Observation& one : series) {
      const double weight = !one.is_baseline() && profile[one.slice->target].kind == kind ? one.elapsed : 0;
      all += weight;
      if (is_doubted(one)) continue;
      clean += weight;
      has_baseline = has_baseline || one.is_baseline();
    }
    if (!has_baseline || clean == 0 || clean < least_share * all) return;
    for (const Observation& one : series) {
      if (is_doubted(one)) dropped.insert(one.run);
    }
    std::erase_if(series, is_doubted);
  };
  drop(is_grave, 0);
  // A wider interval from most of the data says more than a narrow one from a run too short to raise the doubt.
  drop([](const DoubtRule* rule) { return rule->effect == Effect::kWidens; }, 1.0 / 3);
  return dropped.size();
}

std::vector<DoubtRule> Doubts::rules_for(const Series& series) const {
  std::set<const DoubtRule*> raised;  // In the order of their table, which has the gravest first.
  for (const Observation& one : series) raised.insert(by_run_.at(one.run).begin(), by_run_.at(one.run).end());
  if (mostly_compared_across_runs(series)) raised.insert(doubt_rule("drift"));
  std::vector<DoubtRule> rules;
  rules.reserve(raised.size());
  for (const DoubtRule* rule : raised) rules.push_back(*rule);
  return rules;
}

void Doubts::apply(PointReport& point, const Series& series, double stalled_share) const {
  std::vector<DoubtRule> rules = rules_for(series);
  if (stalled_share >= tuning::kNotableStalls) rules.emplace_back(*doubt_rule("stalls")).below.share = stalled_share;

  const bool is_from_outside = leaves_time_unslowed(rules);
  if (const std::optional<DoubtRule> rule = is_from_outside ? doubt_of_rate(point) : std::nullopt)
    rules.insert(rules.begin(), *rule);
  if (point.control && !point.control->passes) rules.insert(rules.begin(), *doubt_rule("control"));

  const bool falls_short = point.sum && point.sum->sum.interval && point.sum->sum.interval->high < 1;
  for (DoubtRule& rule : rules) {
    if (!rule.misleads_both_methods || !falls_short) continue;
    // A gain may then be nothing at all, or twice what was measured.
    rule.effect = Effect::kWithholdsGains;
    rule.below.share = rule.above.share = rule.of_slopes = 1;
  }

  std::vector<DoubtRule> of_slopes = rules;
  for (DoubtRule& rule : of_slopes) rule.below = rule.above = {0, rule.of_slopes};
  const bool can_confirm = std::ranges::none_of(rules, &DoubtRule::misleads_both_methods);
  for (Finding& finding : point.targets) {
    weigh(finding, finding.slowdown ? of_slopes : rules);
    if (!can_confirm && finding.check == Check::kConfirmed) finding.check = Check::kNone;
  }
  for (const DoubtRule& rule : rules) {
    point.doubts.push_back({std::string(rule.id), std::string(rule.reason), rule.effect != Effect::kWidens});
    if (rule.effect == Effect::kWithholds) point.cost.reset();
    if (rule.effect != Effect::kWithholdsPercentiles) continue;
    point.baseline_percentiles.reset();
    for (Finding& finding : point.targets) finding.percentiles.reset();
  }
}

}  // namespace causal::analysis
