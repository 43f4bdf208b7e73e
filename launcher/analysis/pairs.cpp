#include "analysis/pairs.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr std::size_t kPairsOnEachSide = 4;

void find_usual_rates(std::span<Pair> pairs, std::size_t neighbours) {
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::size_t first = i - std::min(i, neighbours);
    const std::span near = pairs.subspan(first, std::min(i + neighbours + 1, pairs.size()) - first);
    for (const Pair& pair : near)
      pairs[i].usual_rate += (pair.rates[0] + pair.rates[1]) / static_cast<double>(2 * near.size());
  }
}

void add_pairs(const profile::Run& run, profile::PointId point, bool spells, std::vector<Pair>& pairs) {
  const int settled = spells ? 0 : fewest_doublings(run);
  const std::size_t first_of_run = pairs.size();
  Pair open;
  for (const profile::Slowdown& slice : run.slowdowns) {
    const auto seen = std::ranges::find(slice.measurements, point, &profile::Measurement::point);
    if (slice.role != profile::Slowdown::Role::kOfPair) continue;
    if (slice.is_spell != spells || slice.doublings < settled || seen == slice.measurements.end()) continue;
    const double rate = seen->work / seen->time;
    if (open.run == nullptr || open.slices[0]->block != slice.block) {
      open = {&run, {&slice}, {rate}};
      continue;
    }
    open.slices[1] = &slice;
    open.rates[1] = rate;
    pairs.push_back(std::exchange(open, {}));
  }
  find_usual_rates(std::span(pairs).subspan(first_of_run), spells ? 0 : kPairsOnEachSide);
}

}  // namespace

double Pair::loss() const {
  const double most = std::log1p(slices[0]->dose) + tuning::kMostLossByChance;
  return std::clamp((rates[1] - rates[0]) / usual_rate, -most, most);
}

std::vector<Pair> gather_pairs(const Series& series, bool spells) {
  std::vector<Pair> pairs;
  const profile::Run* previous = nullptr;
  for (const Observation& one : series) {
    if (one.run != std::exchange(previous, one.run)) add_pairs(*one.run, one.seen->point, spells, pairs);
  }
  return pairs;
}

}  // namespace causal::analysis
