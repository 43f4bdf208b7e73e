#include "analysis/regression.h"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.h"

namespace causal::analysis {
namespace {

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
    const double busier = model.by_activity > 0 ? one->activity / model.activity.observed - 1 : 0;
    const double exposure = one->expected * (1 + model.by_activity * busier);
    const double noise = one->reference.noise * (1 + one->reference.dilution()) +
                         std::pow(one->speedup() * (1 - model.by_activity), 2) * model.activity.variance;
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
    references.push_back({&reference, terms[i].lever * comparisons[i]->observation->time});
    unshared += std::pow(references.back().scale, 2) * reference.noise * reference.dilution();
  }
  const double from_baselines = variance_of_sum(references);
  const Variance independent = independent_variance(terms, borrowed);
  const double error = std::sqrt(independent.value + std::max(0.0, from_baselines - unshared)) / information;
  const double reach = reach_of(independent, {from_baselines - unshared, borrowed.baseline_degrees}) / information;
  return std::isfinite(reach) ? Estimate{coefficient, reach, error} : Estimate{coefficient};
}

}  // namespace causal::analysis
