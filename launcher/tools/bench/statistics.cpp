#include "tools/bench/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/distributions.h"

namespace causal::bench {
namespace {

// Ten robust standard deviations, each 1.4826 median absolute deviations: hyperfine's threshold.
constexpr double kOutlierDistance = 14.826;
constexpr std::size_t kBatches = 10;

double count(Values values) { return static_cast<double>(values.size()); }
double mean(Values values) { return std::accumulate(values.begin(), values.end(), 0.0) / count(values); }
double critical_t(double freedom) { return analysis::t_quantile(0.975, freedom); }

double covariance(Values a, Values b) {
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / (count(a) - 1);
}

double variance_of_mean(Values values) { return covariance(values, values) / count(values); }

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

std::vector<double> batch_means(Values values) {
  std::vector<double> means(std::min(kBatches, values.size()));
  for (std::size_t i = 0; i < means.size(); ++i) {
    const std::size_t begin = i * values.size() / means.size();
    means[i] = mean(values.subspan(begin, (i + 1) * values.size() / means.size() - begin));
  }
  return means;
}

// The variances and the covariance of two means, with their degrees of freedom.
struct Uncertainty {
  double own = 0;
  double baseline = 0;
  double shared = 0;
  double freedom = 0;
};

Uncertainty paired(Values values, Values baseline) {
  return {variance_of_mean(values), variance_of_mean(baseline), covariance(values, baseline) / count(values),
          count(values) - 1};
}

// Welch's, with the smaller series' degrees of freedom: a little wide, never too narrow.
Uncertainty independent(Values values, Values baseline) {
  return {variance_of_mean(values), variance_of_mean(baseline), 0, std::min(count(values), count(baseline)) - 1};
}

}  // namespace

Summary summarise(Values values) {
  const auto [min, max] = std::minmax_element(values.begin(), values.end());
  Summary summary{mean(values), std::nullopt, median({values.begin(), values.end()}), *min, *max};
  if (values.size() > 1) summary.deviation = std::sqrt(covariance(values, values));
  std::vector<double> distances;
  for (const double value : values) distances.push_back(std::abs(value - summary.median));
  const double limit = kOutlierDistance * median(distances);
  if (limit == 0) return summary;
  summary.outliers = std::count_if(distances.begin(), distances.end(), [&](double d) { return d > limit; });
  summary.first_is_high_outlier = values.front() - summary.median > limit;
  return summary;
}

std::optional<double> relative_margin(Values values) {
  if (values.size() < 2 || mean(values) <= 0) return std::nullopt;
  return critical_t(count(values) - 1) * std::sqrt(variance_of_mean(values)) / mean(values);
}

Comparison compare(Values values, Values baseline, Order order) {
  const std::size_t rounds = std::min(values.size(), baseline.size());
  if (rounds == 0) return {};
  if (order != Order::kSeries) {
    values = values.first(rounds);
    baseline = baseline.first(rounds);
  }
  const double own = mean(values);
  const double base = mean(baseline);
  Comparison comparison;
  if (base > 0) comparison.ratio = own / base;
  if (rounds < 2) return comparison;

  const Uncertainty spread =
      order != Order::kSeries ? paired(values, baseline) : independent(batch_means(values), batch_means(baseline));
  const double t_squared = std::pow(critical_t(spread.freedom), 2);
  const double difference_variance = std::max(spread.own + spread.baseline - 2 * spread.shared, 0.0);
  if (std::pow(own - base, 2) > t_squared * difference_variance) {
    comparison.direction = own < base ? Direction::kLower : Direction::kHigher;
  }
  // Fieller's interval: the ratios r for which own - r * base passes the same test. It holds 1 if no difference shows.
  const double a = base * base - t_squared * spread.baseline;
  const double b = own * base - t_squared * spread.shared;
  const double c = own * own - t_squared * spread.own;
  if (a > 0) {
    const double root = std::sqrt(std::max(b * b - a * c, 0.0));
    comparison.interval = Interval{std::max((b - root) / a, 0.0), (b + root) / a};
  }
  return comparison;
}

}  // namespace causal::bench
