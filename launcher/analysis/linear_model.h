// A linear regression whose coefficients are drawn towards zero, so that it may have more of them than observations.
// Eigen is slow to compile, so only one file includes it.
#pragma once

#include <map>
#include <vector>

#include "analysis/regression.h"

namespace causal::analysis {

// By coefficient.
using Weights = std::map<std::size_t, double>;

struct Posterior {
  std::vector<double> means;
  std::vector<double> covariances;  // A square matrix.
  double noise = 0;                 // Of one observation: a standard deviation.
  double reach_in_errors = 0;       // Of a 95% interval. It is larger while the noise is little known.

  // The weighted sum of coefficients.
  Estimate sum(const Weights& weights) const;
};

class LinearModel {
 public:
  // `rows` has one number for each coefficient, for one observation after another. `spreads` are the coefficients'
  // standard deviations before anything is observed.
  LinearModel(std::vector<double> rows, std::vector<double> spreads);

  // The noise is estimated too, as if two observations had already shown `usual_noise`, a standard deviation.
  Posterior fit(const std::vector<double>& responses, double usual_noise) const;

 private:
  std::vector<double> rows_;
  std::vector<double> spreads_;
  // Of the sums of products of the columns, each times its spread. With them, trying another noise costs little.
  std::vector<double> eigenvalues_;
  std::vector<double> eigenvectors_;
};

}  // namespace causal::analysis
