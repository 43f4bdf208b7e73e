#include "analysis/linear_model.h"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "analysis/distributions.h"

namespace causal::analysis {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr double kWeightOfUsualNoise = 2;
constexpr int kRounds = 8;  // The noise and the coefficients are each fitted to the other. They settle in a few.

Eigen::Map<const Vector> as_vector(const std::vector<double>& values) { return {values.data(), std::ssize(values)}; }

Eigen::Map<const Matrix> as_matrix(const std::vector<double>& values, Eigen::Index height) {
  return {values.data(), height, std::ssize(values) / height};
}

std::vector<double> as_list(const Matrix& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

}  // namespace

Estimate Posterior::sum(const Weights& weights) const {
  double value = 0;
  double variance = 0;
  for (const auto& [row, weight] : weights) {
    value += weight * means[row];
    for (const auto& [column, other] : weights) variance += weight * other * covariances[row * means.size() + column];
  }
  const double error = std::sqrt(std::max(variance, 0.0));
  return {value, reach_in_errors * error, error};
}

LinearModel::LinearModel(std::vector<double> rows, std::vector<double> spreads)
    : rows_(std::move(rows)), spreads_(std::move(spreads)) {
  const Matrix scaled = as_vector(spreads_).asDiagonal() * as_matrix(rows_, std::ssize(spreads_));
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(scaled * scaled.transpose());
  eigenvalues_ = as_list(solver.eigenvalues().cwiseMax(0));
  eigenvectors_ = as_list(as_vector(spreads_).asDiagonal() * solver.eigenvectors());
}

Posterior LinearModel::fit(const std::vector<double>& responses, double usual_noise) const {
  const auto columns = as_matrix(rows_, std::ssize(spreads_));
  const auto directions = as_matrix(eigenvectors_, std::ssize(spreads_));
  const Eigen::ArrayXd strengths = as_vector(eigenvalues_);
  const Eigen::ArrayXd moments = directions.transpose() * (columns * as_vector(responses));
  const double all_squares = as_vector(responses).squaredNorm();
  const double prior_squares = kWeightOfUsualNoise * usual_noise * usual_noise;
  const double count = kWeightOfUsualNoise + static_cast<double>(responses.size());
  double noise = (prior_squares + all_squares) / count;
  double degrees = count;
  for (int round = 0; round < kRounds; ++round) {
    const Eigen::ArrayXd amounts = moments / (strengths + noise);
    const double residue = all_squares - (amounts * (2 * moments - strengths * amounts)).sum();
    degrees = std::max(count - (strengths / (strengths + noise)).sum(), 1.0);
    noise = (prior_squares + std::max(residue, 0.0)) / degrees;
  }
  const Matrix rooted = directions * (noise / (strengths + noise)).sqrt().matrix().asDiagonal();
  Posterior posterior{.noise = std::sqrt(noise)};
  posterior.means = as_list(directions * (moments / (strengths + noise)).matrix());
  posterior.covariances = as_list(rooted * rooted.transpose());
  posterior.reach_in_errors = t_quantile(0.975, degrees);
  return posterior;
}

}  // namespace causal::analysis
