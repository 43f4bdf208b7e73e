#include "analysis/regression.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"

namespace causal::analysis {
namespace {

constexpr double kLingerSeconds = 0.2;  // Errors closer in time than this may have one cause.
constexpr std::size_t kFewestBlocks = 4;
constexpr std::size_t kMostBlocks = 40;
constexpr double kWildestSquare = 25;  // So that one odd target cannot set the noise of all the others.

struct Term {
  double lever;
  double exposure;
  double variance;  // Expected, of the time saved.
  double residual = 0;
};

struct Fit {
  double coefficient = 0;
  double information = 0;
  std::vector<Term> terms;
};

Fit fit(const Selection& comparisons, const Model& model) {
  Fit result;
  double moment = 0;
  for (const Comparison* one : comparisons) {
    const double lever = std::min(one->speedup(), model.knee);
    const double exposure = one->expected * (model.by_activity ? one->activity : 1);
    const double noise = one->reference.noise * (1 + one->reference.dilution()) +
                         (model.by_activity ? 0 : one->speedup() * one->speedup() * model.activity_variance);
    result.terms.push_back({lever, exposure, noise * one->expected * one->expected, one->saved()});
    result.information += lever * lever * exposure;
    moment += lever * one->saved();
  }
  if (result.information > 0) result.coefficient = moment / result.information;
  for (Term& term : result.terms) term.residual -= result.coefficient * term.lever * term.exposure;
  return result;
}

struct Variance {
  double value = 0;
  double degrees = 0;
};

// With the degrees of freedom of a sum, after Welch and Satterthwaite.
double reach_of(const Variance& own, const Variance& shared) {
  const double total = own.value + std::max(0.0, shared.value);
  if (!(total > 0)) return 0;
  const double share = own.value / total;
  const double degrees = 1 / (share * share / own.degrees + (1 - share) * (1 - share) / shared.degrees);
  return t_quantile(0.975, std::max(1.0, degrees)) * std::sqrt(total);
}

// The residuals' own scatter, shrunk towards the borrowed one. Unequal terms count for fewer (Kish).
Variance independent_variance(const std::vector<Term>& terms, const Borrowed& borrowed) {
  double expected = 0;
  double squares = 0;
  for (const Term& term : terms) {
    expected += term.lever * term.lever * term.variance;
    squares += std::pow(term.lever * term.residual, 2);
  }
  double concentration = 0;
  for (const Term& term : terms) concentration += std::pow(term.lever * term.lever * term.variance / expected, 2);
  const double count = 1 / concentration;
  const double degrees = borrowed.weight + count - 1;
  return {(borrowed.weight * borrowed.ratio * expected + count * squares) / degrees, degrees};
}

// Where each block of time ends.
std::vector<std::size_t> block_ends(const Selection& comparisons) {
  std::vector<std::size_t> ends;
  std::size_t begin = 0;
  for (std::size_t i = 1; i < comparisons.size(); ++i) {
    const double apart = std::abs(comparisons[i]->observation->when - comparisons[begin]->observation->when);
    if (apart >= kLingerSeconds && (i - begin) * kMostBlocks >= comparisons.size()) ends.push_back(begin = i);
  }
  ends.push_back(comparisons.size());
  return ends;
}

}  // namespace

Scatter& Scatter::operator+=(const Scatter& other) {
  squares += other.squares;
  degrees += other.degrees;
  return *this;
}

double Scatter::ratio(double prior, double weight) const {
  return weight + degrees > 0 ? (prior * weight + squares) / (weight + degrees) : prior;
}

Scatter scatter_of(const Selection& comparisons, const Model& model) {
  Scatter scatter;
  for (const Term& term : fit(comparisons, model).terms) {
    if (term.variance > 0) scatter += {std::min(kWildestSquare, term.residual * term.residual / term.variance), 1};
  }
  scatter.degrees = std::max(0.0, scatter.degrees - 1);
  return scatter.degrees > 0 ? scatter : Scatter{};
}

std::optional<Estimate> regress(const Selection& comparisons, const Model& model, const Borrowed& borrowed) {
  const auto [coefficient, information, terms] = fit(comparisons, model);
  if (!(information > 0) || !std::isfinite(coefficient)) return std::nullopt;
  if (borrowed.baseline_degrees == 0) return Estimate{coefficient};

  // Residuals show a baseline's error where it is one term's alone, but not where terms share it.
  std::vector<ScaledReference> references;
  double unshared = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Reference& reference = comparisons[i]->reference;
    references.push_back({&reference, terms[i].lever * comparisons[i]->observation->seen->time});
    unshared += std::pow(references.back().scale, 2) * reference.noise * reference.dilution();
  }
  const double from_baselines = variance_of_sum(references);
  double reach =
      reach_of(independent_variance(terms, borrowed), {from_baselines - unshared, borrowed.baseline_degrees});

  const std::vector<std::size_t> ends = block_ends(comparisons);
  if (ends.size() >= kFewestBlocks && ends.size() < terms.size()) {
    double squares = 0;
    double within_blocks = 0;
    std::size_t begin = 0;
    for (const std::size_t end : ends) {
      within_blocks += variance_of_sum(std::span(references).subspan(begin, end - begin));
      double sum = 0;
      for (; begin < end; ++begin) sum += terms[begin].lever * terms[begin].residual;
      squares += sum * sum;
    }
    const auto blocks = static_cast<double>(ends.size());
    reach = std::max(reach, reach_of({squares * blocks / (blocks - 1), blocks - 1},
                                     {from_baselines - within_blocks, borrowed.baseline_degrees}));
  }
  reach /= information;
  return Estimate{coefficient, std::isfinite(reach) ? std::optional(reach) : std::nullopt};
}

}  // namespace causal::analysis
