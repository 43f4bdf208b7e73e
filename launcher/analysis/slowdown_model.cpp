#include "analysis/slowdown_model.h"

#include <algorithm>
#include <cmath>

#include "analysis/holds.h"
#include "analysis/tuning.h"
#include "profile/target.h"

namespace causal::analysis {
namespace {

double spread_of(profile::TargetKind kind) { return profile::is_code(kind) ? tuning::kSpreadOfCode : 1; }

// Most lines and calls weigh the same as what surrounds them, and a few, as in a lock, are far from it. Returns the
// spread that draws a coefficient towards zero as far as that mixture does, given what the observations say of it.
double spread_for(double mean, double variance, double old_spread) {
  const double error = 1 / std::max(1 / variance - 1 / (old_spread * old_spread), 1e-6);
  const double seen = mean / variance * error;
  const double alike = std::pow(tuning::kSpreadOfAlike, 2) + error;
  const double apart = std::pow(tuning::kSpreadOfApart, 2) + error;
  const double odds_of_alike =
      (1 / tuning::kShareApart - 1) * std::sqrt(apart / alike) * std::exp(-seen * seen / 2 * (1 / alike - 1 / apart));
  const double dropped = std::lerp(error / alike, error / apart, 1 / (1 + odds_of_alike));
  return std::sqrt(error * (1 - dropped) / dropped);
}

}  // namespace

std::optional<SlowdownModel> SlowdownModel::of(const profile::Profile& profile, const Series& series) {
  std::vector<Pair> pairs = gather_pairs(series, false);
  if (pairs.size() < tuning::kFewestPairs) return std::nullopt;
  Runs runs;
  for (const Pair& pair : pairs) {
    if (runs.empty() || runs.back() != pair.run) runs.push_back(pair.run);
  }
  SlowdownModel model(profile, runs, std::move(pairs), profile[series.front().seen->point].name);
  return model.rows_.empty() ? std::nullopt : std::optional(std::move(model));
}

SlowdownModel::SlowdownModel(const profile::Profile& profile, const Runs& runs, std::vector<Pair> pairs,
                             const std::string& point)
    : pairs_(std::move(pairs)), parts_(profile, runs, pairs_, point) {
  build(profile);
}

void SlowdownModel::build(const profile::Profile& profile) {
  const Holds holds(parts_, pairs_);
  if (!holds.came_about()) return;
  const std::size_t width = parts_.factors().size() + 1;
  rows_.resize(pairs_.size() * width);
  for (std::size_t row = 0; row < pairs_.size(); ++row) {
    const std::vector<double> contrasts = holds.contrasts(pairs_[row]);
    for (std::size_t index = 0; index < contrasts.size(); ++index) {
      for (const std::size_t factor : parts_.all()[index].factors) rows_[row * width + factor] += contrasts[index];
      rows_[row * width + width - 1] += contrasts[index];
    }
  }
  for (const profile::TargetId factor : parts_.factors()) spreads_.push_back(spread_of(profile[factor].kind));
  spreads_.push_back(spread_of(profile::TargetKind::kProcess));
}

LinearModel SlowdownModel::of_pairs(const std::vector<std::size_t>& indices) const {
  std::vector<double> rows;
  for (const std::size_t index : indices) {
    const auto row = rows_.begin() + static_cast<std::ptrdiff_t>(index * spreads_.size());
    rows.insert(rows.end(), row, row + std::ssize(spreads_));
  }
  return {std::move(rows), spreads_};
}

Posterior SlowdownModel::fit_losses() const {
  std::vector<double> losses;
  losses.reserve(pairs_.size());
  for (const Pair& pair : pairs_) losses.push_back(pair.loss());
  Posterior posterior = LinearModel(rows_, spreads_).fit(losses, tuning::kUsualNoiseOfPairs);
  std::vector<double> spreads = spreads_;
  for (int round = 0; round < tuning::kRoundsOfSpreads; ++round) {
    for (std::size_t i = 0; i < spreads.size(); ++i) {
      if (spreads_[i] == tuning::kSpreadOfCode)
        spreads[i] = spread_for(posterior.means[i], posterior.covariances[i * spreads.size() + i], spreads[i]);
    }
    posterior = LinearModel(rows_, spreads).fit(losses, tuning::kUsualNoiseOfPairs);
  }
  return posterior;
}

Estimate SlowdownModel::slope(const Posterior& posterior, const Spread& spread) const {
  Weights weights;
  for (const auto& [part, activity] : spread) {
    for (const std::size_t factor : parts_.all()[part].factors) weights[factor] += activity;
    weights[parts_.factors().size()] += activity;
  }
  return posterior.sum(weights);
}

std::vector<double> SlowdownModel::contrasts_of(profile::TargetId thread) const {
  double activity = 0;
  for (const Part& part : parts_.all()) activity += part.thread == thread ? part.activity : 0;
  const std::optional<std::size_t> factor = parts_.index_of(thread);
  std::vector<double> contrasts(pairs_.size());
  for (std::size_t row = 0; factor && activity > 0 && row < contrasts.size(); ++row)
    contrasts[row] = rows_[row * (parts_.factors().size() + 1) + *factor] / activity;
  return contrasts;
}

}  // namespace causal::analysis
