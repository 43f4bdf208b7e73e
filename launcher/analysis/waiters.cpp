#include "analysis/waiters.h"

#include <algorithm>
#include <cmath>

#include "analysis/slowdown_model.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using profile::TargetId;
using profile::TargetKind;

constexpr std::size_t kMostExplained = 10;
constexpr std::size_t kMostPlaces = 24;

// One place's waiting, over all the runs.
struct Waiting {
  const profile::WaitPlace* place = nullptr;
  std::vector<double> growths;  // For each pair: by how much it waits more for each visit in the first slice.
  double share = 0;             // Of the time, summed over threads.
  Posterior posterior;
};

bool slows_any(const profile::Slowdown* slice) {
  return std::ranges::any_of(slice->pattern, &profile::Choice::is_slowed);
}

// Waits are sampled only while something is slowed, so the other pairs tell nothing.
std::vector<std::size_t> pairs_with_waits(const std::vector<Pair>& pairs) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    if (std::ranges::all_of(pairs[index].slices, slows_any)) indices.push_back(index);
  }
  return indices;
}

// The longest first.
std::vector<Waiting> gather_waiting(const SlowdownModel& model) {
  const std::vector<std::size_t> pairs = pairs_with_waits(model.pairs());
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, Waiting> by_place;
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    const Pair& pair = model.pairs()[pairs[row]];
    for (std::size_t side = 0; side < 2; ++side) {
      for (const auto& [index, share] : pair.slices.at(side)->waiting) {
        const profile::WaitPlace& place = pair.run->waits[index];
        Waiting& waiting = by_place[{place.thread, place.location, place.call}];
        waiting.place = &place;
        waiting.growths.resize(pairs.size());
        waiting.growths[row] += share * ((side == 0 ? 1 : -1) + pair.loss() / 2);
        waiting.share += share / static_cast<double>(2 * pairs.size());
      }
    }
  }
  std::vector<Waiting> all;
  all.reserve(by_place.size());
  for (auto& [key, waiting] : by_place) all.push_back(std::move(waiting));
  std::ranges::sort(all, std::greater(), &Waiting::share);
  all.resize(std::min(all.size(), kMostPlaces));
  if (all.empty()) return all;
  const LinearModel regression = model.of_pairs(pairs);
  for (Waiting& waiting : all) waiting.posterior = regression.fit(waiting.growths, tuning::kUsualNoiseOfPairs);
  return all;
}

// The place whose waiting most surely grows with the target.
const Waiting* waiter_for(const Spread& spread, double weight, const std::vector<Waiting>& all,
                          const SlowdownModel& model) {
  const Waiting* best = nullptr;
  double to_beat = tuning::kLeastWaiting * weight * activity_of(spread);
  for (const Waiting& waiting : all) {
    const Estimate growth = model.slope(waiting.posterior, spread);
    if (const double surely = growth.value - growth.reach.value_or(1); surely > to_beat)
      best = &waiting, to_beat = surely;
  }
  return best;
}

// The most active line of that thread, other than those that are mostly within the target.
std::optional<TargetId> busiest_line(const std::string& thread, const Spread& target, TargetId id,
                                     const std::map<TargetId, Spread>& lines, const profile::Profile& profile,
                                     const Parts& parts) {
  std::optional<TargetId> best;
  double to_beat = 0;
  for (const auto& [line, spread] : lines) {
    double activity = 0;
    for (const auto& [part, share] : spread) {
      const std::optional<TargetId> own = parts.all()[part].thread;
      const bool is_within = target.contains(part) && 2 * target.at(part) > parts.all()[part].activity;
      if (own && profile[*own].location == thread && !is_within) activity += share;
    }
    if (line != id && activity > to_beat) best = line, to_beat = activity;
  }
  return best;
}

// A job's threads are named "RANK:PROCESS:THREAD".
std::vector<RankSlope> slopes_by_rank(const Spread& spread, const SlowdownModel& model, const Posterior& losses,
                                      const profile::Profile& profile) {
  std::map<std::string, Spread> spreads;
  for (const auto& [part, activity] : spread) {
    const std::optional<TargetId> thread = model.parts().all()[part].thread;
    if (thread) spreads[profile[*thread].location.substr(0, profile[*thread].location.find(':'))][part] = activity;
  }
  std::vector<RankSlope> slopes;
  for (const auto& [name, own] : spreads) {
    const Estimate slope = model.slope(losses, own);
    const double reach = std::hypot(slope.reach.value_or(1), tuning::kSlopeMismatch * slope.value);
    slopes.push_back({name, {slope.value, Interval{slope.value - reach, slope.value + reach}}, activity_of(own)});
  }
  std::ranges::stable_sort(slopes, std::greater(), [](const RankSlope& one) { return one.slope.value; });
  return slopes;
}

}  // namespace

void find_waiters(PointReport& point, const profile::Profile& profile, const Series& series, TargetKind kind) {
  std::vector<RankedTarget*> wanted;
  for (RankedTarget& target : point.targets) {
    if (target.slowdown && (target.verdict == Verdict::kGain || target.check == Check::kTied))
      wanted.push_back(&target);
  }
  std::ranges::stable_sort(wanted, std::greater(), [](const RankedTarget* one) {
    return one->check == Check::kTied ? one->slope.value : one->best_gain.value;
  });
  if (wanted.size() > kMostExplained) wanted.erase(wanted.begin() + kMostExplained, wanted.end());
  const std::optional<SlowdownModel> model = wanted.empty() ? std::nullopt : SlowdownModel::of(profile, series);
  if (!model) return;
  const std::vector<Waiting> all = gather_waiting(*model);
  std::map<TargetId, Spread> spreads = model->parts().spreads(kind);
  const std::map<TargetId, Spread> lines =
      kind == TargetKind::kLine ? spreads : model->parts().spreads(TargetKind::kLine);
  std::map<TargetId, Spread> threads = model->parts().spreads(TargetKind::kThread);
  const auto losses = series.front().run->startup.ranks ? std::optional(model->fit_losses()) : std::nullopt;
  for (RankedTarget* target : wanted) {
    const Spread& spread = spreads[target->id];
    if (losses) target->ranks = slopes_by_rank(spread, *model, *losses, profile);
    Reason& reason = target->reason.emplace();
    const std::optional<TargetId> thread = model->parts().main_thread_of(spread);
    if (thread) reason.thread = profile[*thread].location;
    const double weight = target->slope.value / activity_of(spread);
    const Waiting* waiter = waiter_for(spread, weight, all, *model);
    // A small target shows too little by itself.
    if (waiter == nullptr && thread) waiter = waiter_for(threads[*thread], weight, all, *model);
    const auto is_its_lag = [&](const Lag& lag) { return lag.thread == thread && lag.adds_to_gains(); };
    if (waiter == nullptr && std::ranges::any_of(point.lags, is_its_lag))
      target->reason.reset();  // No slice sees them wait.
    if (waiter == nullptr) continue;
    reason.waiter = *waiter->place;
    if (!target->levels_off_at && target->check != Check::kTied && target->check != Check::kAtMost) continue;
    if (const auto line = busiest_line(waiter->place->thread, spread, target->id, lines, profile, model->parts()))
      reason.next_limit = profile[*line];
  }
}

}  // namespace causal::analysis
