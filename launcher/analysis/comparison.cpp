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

// The experiments at one speedup, with those at the nearest others if they are few.
Selection peers_of(const std::vector<Selection>& cells, std::size_t cell) {
  Selection peers = cells[cell];
  const auto add = [&](const Selection& more) {
    if (more.front()->speedup() > 0) peers.insert(peers.end(), more.begin(), more.end());
  };
  for (std::size_t reach = 1; peers.size() < kPeers && reach < cells.size(); ++reach) {
    if (cell >= reach) add(cells[cell - reach]);
    if (cell + reach < cells.size()) add(cells[cell + reach]);
  }
  return peers;
}

template <typename Measure>
Spread spread_by(const Selection& comparisons, Measure measure) {
  std::vector<double> values;
  for (const Comparison* one : comparisons) values.push_back(measure(*one));
  return spread_of(std::move(values));
}

struct Stalls {
  Selection slices;
  std::size_t explained = 0;  // Slow slices in which the target ran for that much longer.
  std::size_t unexplained = 0;
  std::size_t unjudged = 0;  // Slices among peers so scattered that even a long stall would pass.
};

// A stall is slower than the target's activity in it would have it be. Unless activity explains the costs of its
// peers well, it must be slower than those too.
Stalls find_stalls(const Selection& comparisons, double baseline_limit) {
  const double usual_activity = spread_by(comparisons, [](const Comparison& one) { return one.activity; }).median;
  const double yield = usual_yield(comparisons);
  const auto unsped_cost = [&](const Comparison& one) {
    return relative_cost(one) + yield * one.speedup() * one.activity;
  };
  const double period = sampling_period(comparisons);
  const std::vector<Selection> cells = by_speedup(comparisons);
  Stalls stalls;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const bool baselines = cells[cell].front()->speedup() == 0;
    const Selection peers = peers_of(cells, cell);
    const Spread plain = baselines ? Spread{1, 0} : spread_by(peers, relative_cost);
    const Spread unsped = baselines ? plain : spread_by(peers, unsped_cost);
    const bool explains = unsped.limit < plain.limit;
    const double limit = std::max(baseline_limit, std::min(plain.limit, unsped.limit));
    if (limit > std::max(1.0, 2 * baseline_limit)) stalls.unjudged += cells[cell].size();
    for (const Comparison* one : cells[cell]) {
      // Too few peers say little of the scatter, so allow for the luck of sampling.
      const bool few = peers.size() < kPeers && one->unhurried > 0;
      const double chance = few ? 2 * one->speedup() * std::sqrt(usual_activity * period / one->unhurried) : 0;
      const double above_peers = relative_cost(*one) - plain.median;
      const double excess = explains ? unsped_cost(*one) - unsped.median : std::min(above_peers, unsped_cost(*one) - 1);
      const bool stalled = excess > std::max(limit, chance);
      if (stalled) stalls.slices.push_back(one);
      const double ran_longer = (one->activity - usual_activity) * (1 - one->speedup());
      if (above_peers > std::max(limit, chance) && ran_longer >= above_peers / 2) {
        ++stalls.explained;
      } else if (stalled) {
        ++stalls.unexplained;
      }
    }
  }
  return stalls;
}

// The near ones, where they predict the line's own baselines better than those predict each other.
const BaselineSets& fittest(const std::vector<const Observation*>& observations, const PointBaselines& baselines) {
  if (!baselines.own || !observations.front()->run->from_coz) return baselines.near;
  std::size_t own_baselines = 0;
  double near_advantage = 0;
  for (const Observation* observation : observations) {
    if (!observation->is_baseline()) continue;
    ++own_baselines;
    const std::optional<double> own = baselines.own->whole.misfit(*observation);
    const std::optional<double> near = baselines.near.whole.misfit(*observation);
    if (own && near) near_advantage += *own - *near;
  }
  return own_baselines == 0 || near_advantage > 0 ? baselines.near : *baselines.own;
}

}  // namespace

PointBaselines::PointBaselines(const Series& series) : near(series, Baselines::Grouping::kByStream) {
  if (std::any_of(series.begin(), series.end(), [](const Observation& one) { return one.run->from_coz; })) {
    own.emplace(series, Baselines::Grouping::kByTarget);
  }
}

std::vector<Comparison> compare(const std::vector<const Observation*>& observations, const PointBaselines& point) {
  const BaselineSets& baselines = fittest(observations, point);
  std::vector<Comparison> comparisons = against(observations, baselines.steady);
  // Baselines can show that the target is behind the slow slices, but only if its time was taken in them.
  const auto is_baseline = [](const Comparison& one) { return one.speedup() == 0; };
  if (std::none_of(comparisons.begin(), comparisons.end(),
                   [&](auto& one) { return is_baseline(one) && one.activity > 0; })) {
    std::erase_if(comparisons, is_baseline);
  }
  if (comparisons.empty()) return {};
  const Stalls stalls = find_stalls(all_of(comparisons), baselines.steady.stall_limit());
  for (const Comparison* stall : stalls.slices) comparisons[stall - comparisons.data()].set_aside = true;
  std::size_t set_aside = 0;
  for (Comparison& one : comparisons) {
    one.set_aside = one.set_aside || one.reference.at_a_step;
    set_aside += one.set_aside ? 1 : 0;
  }
  const bool own_doing = stalls.explained >= 2 && stalls.explained >= 3 * stalls.unexplained;
  const bool too_many = comparisons.size() >= kPeers && (set_aside + stalls.unjudged) * 3 > comparisons.size();
  if (own_doing || too_many) comparisons = against(observations, baselines.whole);
  std::erase_if(comparisons, is_baseline);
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
