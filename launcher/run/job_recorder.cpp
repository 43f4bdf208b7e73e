#include "run/job_recorder.h"

#include <cmath>

#include "run/tuning.h"

namespace causal::run {
namespace {

using profile::TargetKind;

constexpr int kPairsPerBaseline = 2;
constexpr std::size_t kLeadersPerBlock = 2;
constexpr double kLeastLeadingSlope = 0.03;

}  // namespace

JobRecorder::JobRecorder(Job& job, const Options& options, profile::Writer& writer, std::uint64_t seed)
    : job_(job),
      options_(options),
      recording_(writer, job.targets(), options.is_job),
      patterns_(options, job.targets(), recording_, seed),
      stopping_rule_(options, job.targets(), recording_),
      random_(~seed),
      began_(job.now()),
      speedups_(options.speedups) {
  if (speedups_.empty()) speedups_.assign(std::begin(tuning::kRelativeSpeedups), std::end(tuning::kRelativeSpeedups));
  std::erase(speedups_, 0.0);
}

void JobRecorder::record() {
  while (goes_on_) {
    const std::optional<std::string> pace = choose_pace();
    const Instant start = job_.now();
    if (!pace) {
      if (goes_on_) run("", {}, 1, false);
      continue;
    }
    const double share = options_.slows() ? tuning::kShareOfJobPairs : tuning::kShareOfFixedJobPairs;
    const bool is_due = in_pairs_ > scaled(in_pairs_ + in_relatives_, share) && !speedups_.empty();
    const std::vector<TargetId> leaders = is_due ? choose_leaders(*pace) : std::vector<TargetId>();
    ++blocks_;
    leaders.empty() ? run_pairs(*pace) : run_relatives(*pace, leaders);
    (leaders.empty() ? in_pairs_ : in_relatives_) += job_.now() - start;
    served_[*pace] += job_.now() - start;
  }
}

// The point that has been measured least. A late one does not get to catch up.
std::optional<std::string> JobRecorder::choose_pace() {
  if (job_.now() < began_ + options_.warmup || recording_.sampled().empty()) return std::nullopt;
  Duration most_served{};
  for (const auto& [point, served] : served_) most_served = std::max(most_served, served);
  std::vector<std::string> live;
  for (const auto& [point, interval] : intervals_) served_.try_emplace(live.emplace_back(point), most_served);
  if (stopping_rule_.is_met(live)) has_stopped_ = true, stop();
  if (live.empty() || !goes_on_) return std::nullopt;
  return std::ranges::min(live, {}, [&](const std::string& point) { return served_[point]; });
}

// By lot, and mostly those of the steepest slopes. A kind of target that has no slopes goes by its samples.
std::vector<TargetId> JobRecorder::choose_leaders(const std::string& point) {
  std::set kinds = options_.kinds;
  if (options_.side_kinds.contains(TargetKind::kCall) && std::bernoulli_distribution(0.2)(random_))
    kinds = {TargetKind::kCall};
  std::map<TargetId, double> slopes;
  for (const TargetKind kind : kinds) {
    for (const analysis::Finding& finding : recording_.estimates(point, kind).findings) {
      if (finding.slowdown) slopes[finding.id] = std::max(finding.slowdown->value, 0.0);
    }
  }
  std::vector<TargetId> targets = candidates(options_, kinds, job_.targets(), recording_);
  std::vector<double> weights;
  weights.reserve(targets.size());
  for (const TargetId target : targets) {
    const bool is_everything =
        !options_.kinds.contains(job_.targets()[target].kind) && recording_.share(target) > tuning::kMostSideShare;
    const double slope = slopes.contains(target) ? slopes[target] : recording_.share(target);
    weights.push_back(!options_.fixed.empty() ? 1 : is_everything || slope < kLeastLeadingSlope ? 0 : slope * slope);
  }
  std::set<TargetId> leaders;
  if (std::ranges::none_of(weights, [](double weight) { return weight > 0; })) return {};
  std::discrete_distribution<std::size_t> lot(weights.begin(), weights.end());
  for (std::size_t draw = 0; draw < kLeadersPerBlock; ++draw) leaders.insert(targets[lot(random_)]);
  return {leaders.begin(), leaders.end()};
}

void JobRecorder::run_pairs(const std::string& pace) {
  run_baseline(pace);
  for (int pair = 0; pair < kPairsPerBaseline && !speedups_.empty(); ++pair) {
    const double dose = patterns_.dose(pace);
    const Pattern pattern = patterns_.plan(pace, {});
    if (pattern.empty()) return;
    ++blocks_;
    run_slowdown(pace, pattern, dose, Role::kOfPair);
    run_slowdown(pace, opposite_of(pattern), dose, Role::kOfPair);
  }
}

void JobRecorder::run_relatives(const std::string& pace, const std::vector<TargetId>& leaders) {
  const double speedup = std::min(speedups_[relative_blocks_++ % speedups_.size()], tuning::kLargestRelativeSpeedup);
  const double dose = speedup / (1 - speedup);
  Pattern everything;
  for (const TargetId target : recording_.sampled()) {
    if (job_.targets()[target].kind == TargetKind::kThread) everything.push_back({target, true});
  }
  std::vector<std::function<void()>> slices{[&] { run_baseline(pace); },
                                            [&] { run_slowdown(pace, everything, dose, Role::kControl); }};
  for (const TargetId leader : leaders) {
    slices.emplace_back([&, leader] {
      Pattern rest = everything;
      rest.insert(rest.begin(), {leader, false});
      run_slowdown(pace, std::move(rest), dose, Role::kRelative);
    });
  }
  std::ranges::shuffle(slices, random_);
  for (const auto& run_slice : slices) run_slice();
}

void JobRecorder::run_baseline(const std::string& pace) {
  if (!goes_on_ || !intervals_.contains(pace)) return;
  const Duration start = job_.now() - began_;
  JobOutcome outcome = run(pace, {}, 1, false);
  if (!outcome.goes_on && outcome.mark == profile::Mark::kNone) return;
  // Coz's tools want a baseline to name a line.
  const TargetId named = std::ranges::max(recording_.sampled(), {}, [&](TargetId target) {
    return std::pair(options_.kinds.contains(job_.targets()[target].kind), recording_.activity(target));
  });
  recording_.write({.selected = job_.targets()[named],
                    .start = start,
                    .duration = outcome.length,
                    .block = blocks_,
                    .throughput = std::move(outcome.points),
                    .mark = outcome.mark},
                   named);
}

void JobRecorder::run_slowdown(const std::string& pace, Pattern pattern, double dose, Role role) {
  if (!goes_on_ || !intervals_.contains(pace)) return;
  std::vector<Dose> doses;
  doses.reserve(pattern.size());
  for (const auto& [target, is_slowed] : pattern) doses.push_back({target, is_slowed ? -dose : 0});
  const Duration start = job_.now() - began_;
  const JobOutcome outcome = run(pace, std::move(doses), 1 + dose, role != Role::kOfPair);
  if (!outcome.goes_on && outcome.mark == profile::Mark::kNone) return;
  recording_.write({.dose = dose,
                    .pattern = std::move(pattern),
                    .start = start,
                    .duration = outcome.length,
                    .block = blocks_,
                    .role = role,
                    .held = dose * outcome.slowed_share},
                   outcome.points, outcome.mark);
}

// `factor` is the most by which the job may be slower.
JobOutcome JobRecorder::run(const std::string& pace, std::vector<Dose> doses, double factor, bool slows_wire) {
  const Duration elapsed = job_.now() - began_;
  const Duration unit = std::clamp(elapsed / 1000, tuning::kShortestJobLeadIn, tuning::kLongestJobLeadIn);
  const Duration round = intervals_.contains(pace) ? scaled(intervals_[pace], factor) : 0ns;
  const bool is_baseline = doses.empty();
  JobOutcome outcome = job_.run({std::move(doses), std::max(unit, tuning::kRoundsOfLeadIn * round),
                                 std::max(3 * unit, tuning::kLeastVisits * round), slows_wire});
  outcome.length = std::max(outcome.length, 1ns);
  const bool is_warm = elapsed >= options_.warmup;
  if (is_warm) recording_.add(outcome.before, outcome.gap);
  recording_.begin_slice();
  if (is_warm) recording_.add(outcome.during, outcome.length);
  for (const profile::Throughput& point : outcome.points) {
    const Duration time = outcome.gap + outcome.length;
    if (point.name == pace)
      recording_.add_block(pace, time, std::llround(static_cast<double>(point.visits) * ratio(time, point.span)));
  }
  if (is_baseline) intervals_ = outcome.intervals;
  std::erase_if(intervals_, [&](const auto& entry) { return !outcome.intervals.contains(entry.first); });
  if (outcome.mark == profile::Mark::kRankMissing) intervals_.clear();
  has_stopped_ = has_stopped_ || job_.now() - began_ >= options_.time_limit.value_or(Duration::max());
  if (!outcome.goes_on || has_stopped_) stop();
  if (on_slice) on_slice();
  return outcome;
}

}  // namespace causal::run
