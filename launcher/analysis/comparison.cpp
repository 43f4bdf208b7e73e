#include "analysis/comparison.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "analysis/spread.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kPeers = 9;  // Experiments of like speedup from which a slice's usual cost is judged.
constexpr double kUsualPeriod = 1e6;

std::vector<Comparison> against(const std::vector<const Observation*>& observations, const Baselines& baselines) {
  std::vector<Comparison> comparisons;
  for (const Observation* observation : observations) {
    const std::optional<Reference> reference = baselines.reference_for(*observation);
    if (!reference || reference->cost <= 0) continue;
    const double work = observation->seen->work;
    const double unhurried = as_double(observation->slice->duration) * work * reference->pace / observation->elapsed;
    const double activity = unhurried > 0 ? as_double(observation->slice->selected_time) / unhurried : 0;
    comparisons.push_back({observation, *reference, work * reference->cost, unhurried, activity});
  }
  return comparisons;
}

double relative_cost(const Comparison& comparison) {
  return comparison.observation->seen->time / std::max(comparison.expected, comparison.reference.cost / 2);
}

// The usual share of the target's saved time that reaches the progress point.
double usual_yield(const Selection& comparisons) {
  std::vector<double> yields;
  for (const Comparison* one : comparisons) {
    const double offered = one->speedup() * one->activity;
    if (offered > 0) yields.push_back((relative_cost(*one) - 1) / offered);
  }
  return yields.empty() ? 0 : -spread_of(std::move(yields)).median;
}

// The relative costs at one speedup, with those at the nearest others if they are few.
std::vector<double> peer_costs(const std::vector<Selection>& cells, std::size_t cell) {
  std::vector<double> costs;
  const auto add = [&](const Selection& peers) {
    if (peers.front()->speedup() == 0 && &peers != &cells[cell]) return;
    for (const Comparison* peer : peers) costs.push_back(relative_cost(*peer));
  };
  add(cells[cell]);
  for (std::size_t reach = 1; costs.size() < kPeers && reach < cells.size(); ++reach) {
    if (cell >= reach) add(cells[cell - reach]);
    if (cell + reach < cells.size()) add(cells[cell + reach]);
  }
  return costs;
}

struct Stalls {
  std::vector<const Comparison*> slices;
  std::size_t explained = 0;  // By the target having run for that much longer.
};

// A stall is slower than its peers, and slower than the target's activity in it would have it be.
Stalls find_stalls(const Selection& comparisons, double baseline_limit) {
  std::vector<double> activities;
  for (const Comparison* one : comparisons) activities.push_back(one->activity);
  const double usual_activity = spread_of(std::move(activities)).median;
  const double yield = usual_yield(comparisons);
  const double period = sampling_period(comparisons);
  const std::vector<Selection> cells = by_speedup(comparisons);
  Stalls stalls;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::vector<double> costs = peer_costs(cells, cell);
    const Spread peers = cells[cell].front()->speedup() == 0 ? Spread{1, 0} : spread_of(costs);
    for (const Comparison* one : cells[cell]) {
      const bool few = costs.size() < kPeers && one->unhurried > 0;
      const double chance = few ? 2 * one->speedup() * std::sqrt(usual_activity * period / one->unhurried) : 0;
      const double limit = std::max({baseline_limit, peers.limit, chance});
      const double excess = relative_cost(*one) - peers.median;
      if (excess <= limit || relative_cost(*one) <= 1 - yield * one->speedup() * one->activity + limit) continue;
      stalls.slices.push_back(one);
      if ((one->activity - usual_activity) * (1 - one->speedup()) >= excess / 2) ++stalls.explained;
    }
  }
  return stalls;
}

}  // namespace

std::vector<Comparison> compare(const std::vector<const Observation*>& observations, const PointBaselines& baselines) {
  std::vector<Comparison> comparisons = against(observations, baselines.steady);
  if (comparisons.empty()) return {};
  const Stalls stalls = find_stalls(all_of(comparisons), baselines.steady.stall_limit());
  for (const Comparison* stall : stalls.slices) comparisons[stall - comparisons.data()].set_aside = true;
  std::size_t set_aside = 0;
  for (Comparison& one : comparisons) {
    one.set_aside = one.set_aside || one.reference.at_a_step;
    set_aside += one.set_aside ? 1 : 0;
  }
  const bool own_doing = stalls.explained >= 2 && stalls.explained * 4 >= stalls.slices.size() * 3;
  const bool too_many = comparisons.size() >= kPeers && set_aside * 3 > comparisons.size();
  if (own_doing || too_many) comparisons = against(observations, baselines.whole);
  std::erase_if(comparisons, [](const Comparison& one) { return one.speedup() == 0; });
  return comparisons;
}

std::vector<Selection> by_speedup(Selection comparisons) {
  std::stable_sort(comparisons.begin(), comparisons.end(),
                   [](auto* a, auto* b) { return a->speedup() < b->speedup(); });
  std::vector<Selection> cells;
  for (const Comparison* one : comparisons) {
    if (cells.empty() || cells.back().front()->speedup() != one->speedup()) cells.emplace_back();
    cells.back().push_back(one);
  }
  return cells;
}

Selection all_of(const std::vector<Comparison>& comparisons) {
  Selection selection;
  for (const Comparison& one : comparisons) selection.push_back(&one);
  return selection;
}

Selection usable(const Selection& comparisons) {
  Selection kept;
  std::copy_if(comparisons.begin(), comparisons.end(), std::back_inserter(kept),
               [](auto* one) { return !one->set_aside; });
  return kept.empty() ? comparisons : kept;
}

double sampling_period(const Selection& comparisons) {
  double time = 0;
  double samples = 0;
  for (const Comparison* one : comparisons) {
    time += as_double(one->observation->slice->selected_time);
    samples += one->observation->slice->selected_samples;
  }
  return time > 0 && samples > 0 ? time / samples : kUsualPeriod;
}

}  // namespace causal::analysis
