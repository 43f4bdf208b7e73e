#include "experiments/scheduler.h"

#include <cmath>

namespace causal::experiments {
namespace {

constexpr double kRecent = 1e8;  // Nanoseconds for which a sample counts as recent.
constexpr double kExploration = 0.1;
// Squared weights find the leaders soonest, but would leave a line that gains a few percent without a verdict for
// minutes. So after this many experiments, every other one is spread more widely.
constexpr int kExperimentsOfSearch = 64;
constexpr double kWorthOfContention = 0.2;  // A falling curve is worth knowing, but less than a rising one.
constexpr double kFirstNoise = 0.04;
constexpr double kLeastNoise = 0.01;
// Beyond this an experiment takes far more real time than it measures.
constexpr double kMostStopped = 0.85;
constexpr double kRecovery = 0.005;  // Of that limit after an overrun, with each result.
// With fewer experiments than this a target needs its size known, not the shape of its curve.
constexpr int kExperimentsBeforeShape = 4;
constexpr int kExperimentsBeforeDetail = 16;

double nanoseconds(Duration time) { return static_cast<double>(time.count()); }

}  // namespace

Scheduler::Scheduler(std::vector<double> speedups, std::uint64_t seed, bool whole_runs)
    : free_speedups_(speedups.empty()),
      whole_runs_(whole_runs),
      most_stopped_(kMostStopped),
      speedups_(std::move(speedups)),
      random_(seed) {
  for (int tenth = 1; free_speedups_ && tenth <= 10; ++tenth) speedups_.push_back(tenth / 10.0);
  if (speedups_.size() > 1) std::erase(speedups_, 0.0);
}

Scheduler::State& Scheduler::state(TargetId target) {
  const auto index = static_cast<std::size_t>(target);
  if (index >= states_.size()) states_.resize(index + 1);
  return states_[index];
}

void Scheduler::sampled(TargetId target, Duration weight) {
  State& seen = state(target);
  seen.total += nanoseconds(weight);
  seen.last_seen = elapsed_;
  ++seen.samples;
}

void Scheduler::elapsed(Duration time) {
  last_period_ = nanoseconds(time);
  elapsed_ += last_period_;
}

double Scheduler::activity(const State& seen) const { return elapsed_ > 0 ? seen.total / elapsed_ : 0; }

// It has been sampled within a few of its usual gaps, or else its phase is over.
bool Scheduler::is_running(const State& seen) const {
  if (seen.samples == 0 || whole_runs_) return seen.samples > 0;
  const double usual_gap = elapsed_ / static_cast<double>(seen.samples);
  return elapsed_ - seen.last_seen <= std::max({4 * usual_gap, 3 * last_period_, kRecent});
}

double Scheduler::noise(std::size_t point) const {
  const auto change = mean_changes_.find(point);
  return change == mean_changes_.end() ? kFirstNoise : std::max(1.25 * change->second, kLeastNoise);
}

void Scheduler::baseline_changed(std::size_t point, double change) {
  double& mean = mean_changes_.try_emplace(point, kFirstNoise).first->second;
  mean += (std::min(std::abs(change), 3 * mean + kLeastNoise) - mean) / 8;
}

Estimate Scheduler::estimate(TargetId target, std::size_t point) const {
  const State& seen = states_[static_cast<std::size_t>(target)];
  const double bound = std::clamp(activity(seen), 1e-4, 1.0);
  const auto found = seen.evidence.find(point);
  const Evidence evidence = found == seen.evidence.end() ? Evidence{} : found->second;
  // Sampling the target adds noise of its own, about as a binomial count does.
  const double variance = std::pow(noise(point), 2) + 0.005 * bound * (1.1 - bound);
  const double prior_precision = 4 / (bound * bound);
  const double precision = prior_precision + evidence.speedup_squares / variance;
  return {target, (prior_precision * bound / 2 + evidence.products / variance) / precision, 1 / std::sqrt(precision),
          evidence.experiments};
}

std::optional<Choice> Scheduler::choose(std::size_t point, const std::set<TargetId>* fixed) {
  std::vector<TargetId> candidates;
  std::vector<double> weights;
  const bool explores = std::bernoulli_distribution(kExploration)(random_);
  if (fixed != nullptr) {
    // The user wants a curve for each, so they take turns.
    for (const TargetId target : *fixed) state(target);
    const auto fewest = std::min_element(fixed->begin(), fixed->end(), [&](TargetId a, TargetId b) {
      return state(a).experiments < state(b).experiments;
    });
    if (fewest == fixed->end()) return std::nullopt;
    return Choice{*fewest, choose_speedup(state(*fewest))};
  }
  const bool spreads = ++choices_ > kExperimentsOfSearch && choices_ % 2 == 0;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    if (!is_running(states_[index])) continue;
    const Estimate known = estimate(static_cast<TargetId>(index), point);
    const double worth = known.error * (std::max(known.slope, -kWorthOfContention * known.slope) + 2 * known.error);
    candidates.push_back(known.target);
    weights.push_back(explores ? std::sqrt(activity(states_[index])) + 1e-9 : std::pow(worth, spreads ? 1 : 2));
  }
  if (candidates.empty()) return std::nullopt;
  const TargetId target = candidates[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_)];
  return Choice{target, choose_speedup(state(target))};
}

double Scheduler::choose_speedup(State& seen) {
  seen.levels.resize(speedups_.size());
  const double stops = seen.experiments > 0 ? seen.stopped_per_speedup : std::min(activity(seen) * 1.2, 1.0);
  std::size_t top = speedups_.size() - 1;
  while (free_speedups_ && top > 0 && speedups_[top] * stops > most_stopped_) --top;
  const auto gain_at = [&](std::size_t level) { return seen.levels[level].gains / seen.levels[level].results; };
  const auto importance = [&](std::size_t level) {
    if (!free_speedups_) return 1.0;
    if (level == top) return 4.0;  // The largest speedup says most about whether there is a gain at all.
    if (seen.experiments < kExperimentsBeforeShape) return level == top / 2 ? 2.0 : 0.0;
    if (level % 2 == 1) return 1.0;
    // The levels in between are for knees, where the neighbours and zero are not in a line.
    if (seen.experiments < kExperimentsBeforeDetail || level + 1 > top || seen.levels[level + 1].results == 0)
      return 0.0;
    const bool has_lower = level > 0 && seen.levels[level - 1].results > 0;
    const double lower_slope = has_lower ? gain_at(level - 1) / speedups_[level - 1] : activity(seen);
    const double bend = std::abs(lower_slope * speedups_[level + 1] - gain_at(level + 1));
    return bend > 0.02 && gain_at(level + 1) > 0.02 ? 1.0 : 0.0;
  };
  std::size_t best = top;
  double best_need = 0;
  for (std::size_t level = 0; level <= top; ++level) {
    // The jitter keeps the order from following a rhythm that the program might share.
    const double need =
        importance(level) / (seen.levels[level].experiments + std::uniform_real_distribution(0.6, 1.0)(random_));
    if (need > best_need) best = level, best_need = need;
  }
  ++seen.levels[best].experiments;
  ++seen.experiments;
  if (seen.experiments == 1) seen.stopped_per_speedup = stops;
  return speedups_[best];
}

void Scheduler::ran(const Choice& choice, double stopped) {
  if (choice.speedup == 0) return;
  double& average = state(choice.target).stopped_per_speedup;
  average += (stopped / choice.speedup - average) / 2;
}

void Scheduler::overran() { most_stopped_ = std::max(most_stopped_ / 2, speedups_.front()); }

void Scheduler::measured(const Choice& choice, const Outcome& outcome) {
  most_stopped_ = std::min(most_stopped_ + kRecovery, kMostStopped);
  State& seen = state(choice.target);
  // A slice that the machine disturbed must not bury a good target, nor raise a poor one beyond what it can gain.
  const double reach = choice.speedup * std::max(outcome.activity, activity(seen)) + 2 * noise(outcome.point);
  const double gain = std::clamp(outcome.gain, -reach, 2 * reach);
  // What it gains in its own phase counts for as much of the run as that phase is.
  const double phase = outcome.activity > 2 * activity(seen) ? activity(seen) / outcome.activity : 1;
  Evidence& evidence = seen.evidence[outcome.point];
  ++evidence.experiments;
  evidence.speedup_squares += choice.speedup * choice.speedup;
  evidence.products += choice.speedup * gain * phase;
  const auto level =
      static_cast<std::size_t>(std::find(speedups_.begin(), speedups_.end(), choice.speedup) - speedups_.begin());
  if (level >= seen.levels.size()) return;
  ++seen.levels[level].results;
  seen.levels[level].gains += gain;
}

std::vector<TargetId> Scheduler::hottest() const {
  std::vector<TargetId> targets;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    if (states_[index].samples > 0) targets.push_back(static_cast<TargetId>(index));
  }
  const auto total = [&](TargetId target) { return states_[static_cast<std::size_t>(target)].total; };
  std::sort(targets.begin(), targets.end(), [&](TargetId a, TargetId b) { return total(a) > total(b); });
  return targets;
}

std::optional<Estimate> Scheduler::leader(std::size_t point) const {
  std::optional<Estimate> best;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    if (!states_[index].evidence.contains(point)) continue;
    const Estimate known = estimate(static_cast<TargetId>(index), point);
    if (!best || known.slope - 2 * known.error > best->slope - 2 * best->error) best = known;
  }
  return best;
}

bool Scheduler::is_sure(std::size_t point, double precision, const std::set<TargetId>* fixed) const {
  const std::optional<Estimate> best = leader(point);
  if (!best || best->experiments < 2 * kExperimentsBeforeShape) return false;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const auto target = static_cast<TargetId>(index);
    if (fixed != nullptr ? !fixed->contains(target) : !is_running(states_[index])) continue;
    const Estimate known = estimate(target, point);
    const bool may_lead = fixed != nullptr || known.slope + 2 * known.error >= best->slope - 2 * best->error;
    if (may_lead && 2 * known.error > precision) return false;
  }
  return true;
}

}  // namespace causal::experiments
