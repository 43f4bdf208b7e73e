#include "analysis/lags.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"
#include "analysis/doubt_rules.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using profile::TargetId;

// It seldom waits for other threads, and most of its time is no sleep.
bool is_busy(const Spread& thread, const Parts& parts) {
  return activity_of(thread) >= tuning::kActivityOfBusy && parts.computing(thread) >= tuning::kComputingOfBusy;
}

// The share of its holds that it takes out of its own work for each visit: 0 if it keeps up, and 1 if it runs freely.
Estimate shortfall_of(std::size_t index, TargetId thread, const LinearModel& by_thread,
                      const std::vector<Pair>& pairs) {
  double usual = 0;
  for (const Pair& pair : pairs)
    usual += (pair.slices[0]->working_share(thread) + pair.slices[1]->working_share(thread)) / 2;
  usual /= static_cast<double>(pairs.size());
  std::vector<double> falls;
  falls.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    const double less = pair.slices[1]->working_share(thread) - pair.slices[0]->working_share(thread);
    falls.push_back(usual > 0 ? less / usual - pair.loss() : 0);
  }
  return by_thread.fit(falls, tuning::kUsualNoiseOfPairs).sum({{index, 1}});
}

struct SpellEffect {
  Estimate slope;
  bool is_shared = false;  // With the other threads of the same spells.
  std::size_t pairs = 0;
  profile::Nanoseconds length{};
};

std::optional<SpellEffect> effect_of_spells(const std::vector<Pair>& spells, TargetId thread, double usual_noise) {
  std::vector<const Pair*> all, alone;
  for (const Pair& pair : spells) {
    const std::vector<profile::Choice>& pattern = pair.slices[0]->pattern;
    if (std::ranges::find(pattern, thread, &profile::Choice::target) == pattern.end()) continue;
    all.push_back(&pair);
    if (pattern.size() == 1) alone.push_back(&pair);
  }
  if (all.empty()) return std::nullopt;
  SpellEffect effect{.is_shared = alone.size() < std::min(all.size(), tuning::kFewestSpells)};
  std::vector<double> contrasts, losses;
  for (const Pair* pair : effect.is_shared ? all : alone) {
    const profile::Slowdown& first = *pair->slices[0];
    // A longer spell sees more of a late effect, and averages over more bursts.
    const double weight = std::sqrt(std::chrono::duration<double>(first.duration).count());
    contrasts.push_back(weight * (first.pattern.front().is_slowed ? 1 : -1) * pair->lever());
    losses.push_back(weight * pair->loss());
    effect.length = std::max(effect.length, first.duration);
  }
  effect.pairs = losses.size();
  constexpr double kAnySlope = 10;
  effect.slope = LinearModel(contrasts, {kAnySlope}).fit(losses, usual_noise).sum({{0, 1}});
  return effect;
}

// `room` is the most that the thread's slope could grow by, and `chance` that of a late effect before any spell.
void judge(Lag& lag, const SpellEffect& effect, double prompt_slope, double room, double chance) {
  constexpr int kSteps = 20;
  const double seen = effect.slope.value - prompt_slope;
  // A program that ran faster for it has shown how noisy its spells are, and nothing else.
  const double late = std::max(seen, 0.0);
  const double reach = std::hypot(effect.slope.reach.value_or(room), kNormalReach * (late - seen));
  const auto misfit = [&](double slope) { return std::pow((late - slope) * kNormalReach / reach, 2) / 2; };
  double odds = 0;
  double mean = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double slope = room * std::lerp(tuning::kLeastLateShare, 1.0, (step + 0.5) / kSteps);
    const double weight = chance / (1 - chance) / kSteps * std::exp(std::min(misfit(0) - misfit(slope), 500.0));
    odds += weight;
    mean += weight * slope;
  }
  lag.spell = effect.length;
  if (odds / (1 + odds) < tuning::kSureOfLag && effect.pairs > 1) {
    lag.state = Lag::State::kRuledOut;
    lag.late_slope = {0, Interval{0, 0}};
    return;
  }
  if (1 / (1 + odds) < tuning::kSureOfLag && effect.pairs >= tuning::kFewestSpells) lag.state = Lag::State::kFound;
  const bool is_own = lag.state == Lag::State::kFound && !effect.is_shared;
  const double value = odds <= 1 ? 0 : lag.state == Lag::State::kFound ? std::clamp(late, 0.0, room) : mean / odds;
  lag.late_slope = {value, Interval{is_own ? std::clamp(late - reach, 0.0, value) : 0,
                                    std::clamp(late + reach, std::max(value, tuning::kLeastLateShare * room), room)}};
}

}  // namespace

std::vector<Lag> find_lags(const profile::Profile& profile, const Series& series, const SlowdownModel& model,
                           const Posterior& losses) {
  std::map<TargetId, Spread> threads = model.parts().spreads(profile::TargetKind::kThread);
  std::erase_if(threads, [&](const auto& entry) { return !model.parts().index_of(entry.first); });
  if (threads.size() < 2) return {};
  const std::vector<Pair>& pairs = model.pairs();
  std::vector<double> rows(pairs.size() * threads.size());
  std::size_t column = 0;
  for (const auto& [thread, spread] : threads) {
    const std::vector<double> contrasts = model.contrasts_of(thread);
    for (std::size_t row = 0; row < pairs.size(); ++row) rows[row * threads.size() + column] = contrasts[row];
    ++column;
  }
  const LinearModel by_thread(std::move(rows), std::vector<double>(threads.size(), 1));
  const std::vector<Pair> spells = gather_pairs(series, true);

  std::vector<Lag> lags;
  column = 0;
  for (const auto& [thread, spread] : threads) {
    const Estimate shortfall = shortfall_of(column++, thread, by_thread, pairs);
    const double activity = activity_of(spread);
    const double prompt_slope = std::max(model.slope(losses, spread).value, 0.0);
    const double room = std::min(activity, 1.0) - prompt_slope;
    if (room < std::max(tuning::kNegligibleGain, prompt_slope) ||
        shortfall.value + shortfall.reach.value_or(1) < tuning::kMostShortfall)
      continue;
    Lag& lag = lags.emplace_back(Lag{thread, profile[thread].location, activity,
                                     shortfall.value - shortfall.reach.value_or(1) > tuning::kMostShortfall / 2});
    lag.late_slope = {0, Interval{0, room}};
    const double chance = is_busy(spread, model.parts()) ? tuning::kChanceOfLagIfBusy : tuning::kChanceOfLag;
    if (const std::optional<SpellEffect> effect =
            effect_of_spells(spells, thread, std::max(tuning::kUsualNoiseOfSpells, losses.noise)))
      judge(lag, *effect, prompt_slope, room, chance);
  }
  return lags;
}

// It adds to its own thread's targets, by their shares of that thread. The slopes still add up to 1, so others shrink.
void add_lag(Bounded& gain, double speedup, const Lag& lag, const std::map<TargetId, double>& activities) {
  if (!gain.interval || !lag.late_slope.interval) return;
  double activity = 0;
  for (const auto& [thread, share] : activities) activity += share;
  const double in_thread = activities.contains(lag.thread) ? activities.at(lag.thread) : 0;
  const Interval late = *lag.late_slope.interval;
  const auto with = [&](double prompt, double slope) {
    // A loss in a slice says nothing against a gain that comes later.
    const double own = in_thread > activity / 2 && slope > 0 ? std::max(prompt, 0.0) : prompt;
    return std::min(own * (1 - slope * (1 - in_thread / activity)) + speedup * slope * in_thread / lag.activity,
                    std::max(prompt, 1.0));
  };
  // An effect that is only possible is no reason to doubt the other threads' gains.
  if (!(activity > 0) || (in_thread == 0 && lag.late_slope.value == 0)) return;
  const double most = in_thread > activity / 2 || lag.adds_to_gains() ? late.high : 0;
  gain = {with(gain.value, lag.late_slope.value),
          Interval{std::min(with(gain.interval->low, late.low), with(gain.interval->low, most)),
                   std::max(with(gain.interval->high, late.low), with(gain.interval->high, late.high))}};
}

void doubt_busy_threads(PointReport& point, const profile::Profile& profile, const Series& series,
                        profile::TargetKind kind) {
  const auto denies_gain = [](const Finding& finding) {
    return finding.verdict == Verdict::kContention ||
           (finding.verdict == Verdict::kNoGain && finding.sample_share >= tuning::kNegligibleGain / 2);
  };
  if (point.sum || std::ranges::none_of(point.targets, denies_gain)) return;
  const Parts parts(profile, runs_of(series), {}, point.point.name);
  std::map<TargetId, Spread> threads = parts.spreads(profile::TargetKind::kThread);
  std::erase_if(threads, [](const auto& entry) { return activity_of(entry.second) < tuning::kNegligibleGain; });
  if (threads.size() < 2) return;
  std::map<TargetId, Spread> spreads = parts.spreads(kind);
  const DoubtRule& rule = *doubt_rule("late");
  bool has_doubted = false;
  for (Finding& finding : point.targets) {
    const std::optional<TargetId> thread = parts.main_thread_of(spreads[finding.id]);
    if (!denies_gain(finding) || !thread || !is_busy(threads[*thread], parts)) continue;
    finding.verdict = Verdict::kNotEnoughData;
    finding.doubt = rule.id;
    has_doubted = true;
  }
  if (has_doubted) point.doubts.push_back({std::string(rule.id), std::string(rule.reason), true});
}

}  // namespace causal::analysis
