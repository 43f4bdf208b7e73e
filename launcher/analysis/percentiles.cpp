#include "analysis/percentiles.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

#include "analysis/distributions.h"
#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

constexpr double kBucketWidth = 0.02;
constexpr std::size_t kFewestGroups = 3;
constexpr std::size_t kMostGroups = 12;
constexpr std::size_t kNoGroup = kMostGroups;
constexpr double kFewestBeyond = 5;  // Requests slower than a percentile, for it to have an interval.

// Histograms summed, with each group's part kept apart so that it can be left out.
class Pool {
 public:
  struct Quantile {
    double latency = 0;
    double variance = 0;  // Relative, from not knowing where in its bucket it lies.
  };

  void add(const Observation& observation, std::size_t group) {
    for (const profile::LatencyBucket& bucket : observation.seen->histogram) {
      buckets_[bucket.latency].add(group, static_cast<double>(bucket.count));
      total_.add(group, static_cast<double>(bucket.count));
    }
  }

  double requests(std::size_t without = kNoGroup) const { return total_.without(without); }

  // The requests of a bucket are taken as spread evenly across it.
  Quantile quantile(double share, std::size_t without = kNoGroup) const {
    double rank = share * requests(without);
    for (const auto& [middle, counts] : buckets_) {
      const double count = counts.without(without);
      if (count > 0 && count >= rank) {
        return {as_double(middle) * (1 + kBucketWidth * (rank / count - 0.5)),
                kBucketWidth * kBucketWidth / 12 * count / requests(without)};
      }
      rank -= count;
    }
    return {};
  }

 private:
  struct Counts {
    double all = 0;
    std::array<double, kMostGroups + 1> groups{};

    void add(std::size_t group, double count) {
      all += count;
      groups.at(group) += count;
    }
    double without(std::size_t group) const { return all - groups.at(group); }
  };

  std::map<profile::Nanoseconds, Counts> buckets_;
  Counts total_;
};

// The grouped jackknife.
std::optional<double> reach_of(const Pool& faster, const Pool& usual, double share, std::size_t groups) {
  if (groups < kFewestGroups || std::min(faster.requests(), usual.requests()) * (1 - share) < kFewestBeyond) return {};
  double sum = 0;
  double squares = 0;
  for (std::size_t group = 0; group < groups; ++group) {
    const double before = usual.quantile(share, group).latency;
    if (before <= 0 || faster.requests(group) <= 0) return {};
    const double ratio = faster.quantile(share, group).latency / before;
    sum += ratio;
    squares += ratio * ratio;
  }
  const auto count = static_cast<double>(groups);
  const double sampling = std::max(0.0, squares - sum * sum / count) * (count - 1) / count;
  const double rounding = (faster.quantile(share).variance + usual.quantile(share).variance) * std::pow(sum / count, 2);
  return t_quantile(0.975, count - 1) * std::sqrt(sampling + rounding);
}

}  // namespace

std::optional<ByPercentile<double>> baseline_percentiles(const Series& series) {
  Pool pool;
  for (const Observation& observation : series) {
    if (observation.is_baseline()) pool.add(observation, 0);
  }
  if (pool.requests() == 0) return std::nullopt;
  ByPercentile<double> latencies{};
  for (std::size_t i = 0; i < kPercentiles.size(); ++i)
    latencies.at(i) = pool.quantile(kPercentiles.at(i).share).latency;
  return latencies;
}

// Under a closed load, the rate of requests rises as their latency falls.
bool is_open_load(const Series& series) {
  double count = 0, latencies = 0, rates = 0, squares = 0, products = 0;
  for (const Observation& one : series) {
    if (!(one.seen->work > 0 && one.seen->time > 0 && one.elapsed > 0)) continue;
    const double latency = std::log(one.seen->time / one.seen->work);
    const double rate = std::log(one.seen->work / one.elapsed);
    count += 1, latencies += latency, rates += rate, squares += latency * latency, products += latency * rate;
  }
  return latencies * rates - count * products <
         tuning::kLeastResponseOfRate * (count * squares - latencies * latencies);
}

std::optional<ByPercentile<Estimate>> percentile_gains(const Selection& comparisons, const Baselines& baselines) {
  const std::size_t groups = std::min(comparisons.size(), kMostGroups);
  Pool faster;
  Pool usual;
  std::unordered_set<const Observation*> counted;
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    const Observation& observation = *comparisons[i]->observation;
    if (observation.seen->histogram.empty()) continue;
    const std::size_t group = i * groups / comparisons.size();
    faster.add(observation, group);
    for (const Observation* baseline : baselines.neighbours_of(observation)) {
      if (counted.insert(baseline).second) usual.add(*baseline, group);
    }
  }
  ByPercentile<Estimate> gains;
  for (std::size_t i = 0; i < kPercentiles.size(); ++i) {
    const double share = kPercentiles.at(i).share;
    const double before = usual.quantile(share).latency;
    if (before <= 0 || faster.requests() == 0) return std::nullopt;
    gains.at(i) = {1 - faster.quantile(share).latency / before, reach_of(faster, usual, share, groups)};
  }
  return gains;
}

}  // namespace causal::analysis
