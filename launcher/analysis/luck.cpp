#include "analysis/luck.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"

namespace causal::analysis {
namespace {

constexpr double kTie = 2;  // In standard errors of the difference.
// A few rivals say little of their true scatter. All of the correction would suit equals, and none of it a leader that
// is a little ahead; this much errs about as far for both.
constexpr double kTrust = 0.7;

struct Rival {
  Finding* finding;
  double gain;
  double variance;
};

std::vector<Rival> rivals_of_leader(std::span<RankedTarget> ranked) {
  std::vector<Rival> rivals;
  for (Finding& finding : ranked) {
    const Bounded& gain = finding.best_gain;
    if (finding.verdict != Verdict::kGain || !gain.interval || gain.interval->low >= gain.value) continue;
    const Rival rival{&finding, gain.value, std::pow((gain.value - gain.interval->low) / kNormalReach, 2)};
    const Rival& leader = rivals.empty() ? rival : rivals.front();
    if (std::abs(leader.gain - rival.gain) <= kTie * std::sqrt(leader.variance + rival.variance))
      rivals.push_back(rival);
  }
  return rivals;
}

void lower(Bounded& gain, double factor) {
  if (gain.value <= 0) return;
  gain.value *= factor;
  if (gain.interval && gain.interval->low > 0) gain.interval->low *= factor;
}

}  // namespace

// Each is drawn towards their mean, by the share of their scatter that noise explains. The rest of the scatter is
// estimated after DerSimonian and Laird.
void discount_luck(std::span<RankedTarget> ranked) {
  const std::vector<Rival> rivals = rivals_of_leader(ranked);
  if (rivals.size() < 2) return;
  const auto sum = [&](auto term) {
    double total = 0;
    for (const Rival& rival : rivals) total += term(rival);
    return total;
  };
  const auto mean_with = [&](double spread) {
    return sum([&](const Rival& one) { return one.gain / (one.variance + spread); }) /
           sum([&](const Rival& one) { return 1 / (one.variance + spread); });
  };
  const double centre = mean_with(0);
  const double weights = sum([](const Rival& one) { return 1 / one.variance; });
  const double excess = sum([&](const Rival& one) { return std::pow(one.gain - centre, 2) / one.variance; }) -
                        static_cast<double>(rivals.size() - 1);
  const double scale = weights - sum([](const Rival& one) { return std::pow(one.variance, -2); }) / weights;
  const double spread = excess > 0 && scale > 0 ? excess / scale : 0;
  const double mean = mean_with(spread);
  for (const Rival& rival : rivals) {
    const double luck = kTrust * std::max(rival.gain - mean, 0.0) * rival.variance / (rival.variance + spread);
    lower(rival.finding->best_gain, 1 - luck / rival.gain);
    lower(rival.finding->slope, 1 - luck / rival.gain);
  }
}

}  // namespace causal::analysis
