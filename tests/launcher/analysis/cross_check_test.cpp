#include "analysis/cross_check.h"

#include <gtest/gtest.h>

#include <cmath>

#include "analysis/linear_model.h"

namespace causal::analysis {
namespace {

Bounded about(double value, double reach = 0.02) { return {value, Interval{value - reach, value + reach}}; }

// Virtual speedups found this gain, which is reached at `speedup`.
Finding checked(const Bounded& gain, const Bounded& slope, double speedup = 1) {
  Finding finding{.best_gain = gain, .best_speedup = speedup, .experiments = 20, .curve = {{}, {1, gain, 20}}};
  if (speedup < 1) finding.levels_off_at = speedup;
  finding.speedups = {.gain = gain};
  cross_check(finding, slope, 1);
  return finding;
}

TEST(CrossCheck, AgreementConfirmsAndNarrows) {
  const Finding finding = checked(about(0.29), about(0.31));
  EXPECT_EQ(finding.check, Check::kConfirmed);
  EXPECT_NEAR(finding.best_gain.value, 0.3, 1e-9);
  EXPECT_NEAR(finding.best_gain.interval.value().high, 0.3 + 0.02 / std::sqrt(2), 1e-9);
}

TEST(CrossCheck, AFigureThatSaysLittleConfirmsNothing) {
  EXPECT_EQ(checked(about(0.2, 0.3), about(0.3)).check, Check::kNone);
}

TEST(CrossCheck, APlateauKeepsItsGainAndIsCheckedNearZero) {
  const Finding finding = checked(about(0.4), about(1), 0.4);
  EXPECT_EQ(finding.check, Check::kConfirmed);
  EXPECT_EQ(finding.best_gain.value, 0.4);
}

TEST(CrossCheck, AfterADisagreementTheIntervalHoldsBothFigures) {
  for (const auto& [sped, slope, check] : {std::tuple(0.2, 0.35, Check::kAtMost), {0.35, 0.2, Check::kDisputed}}) {
    const Finding finding = checked(about(sped), about(slope));
    EXPECT_EQ(finding.check, check);
    EXPECT_LE(finding.best_gain.interval.value().low, 0.2);
    EXPECT_GE(finding.best_gain.interval.value().high, 0.35);
  }
}

TEST(CrossCheck, ATieGainsNothing) {
  const Finding finding = checked(about(0), about(0.5));
  EXPECT_EQ(finding.check, Check::kTied);
  EXPECT_EQ(finding.best_gain.value, 0);
}

TEST(CrossCheck, AShorterPathIsNoTie) {
  const Finding finding = checked(about(0), about(0.15));
  EXPECT_EQ(finding.check, Check::kAtMost);
  EXPECT_EQ(finding.best_gain.interval.value().high, 0.02);
}

TEST(CrossCheck, OneExperimentCanRefuteASlope) {
  Finding finding{.best_gain = {0}, .best_speedup = 1, .experiments = 1, .curve = {{}, {1, {0}, 1}}};
  finding.speedups = {.slope_error = 0.02};
  cross_check(finding, about(0.15), 1);
  EXPECT_EQ(finding.check, Check::kAtMost);
  EXPECT_EQ(finding.best_gain.interval.value().low, 0);
}

TEST(CrossCheck, ATargetThatWasNotSpedUpGetsItsSlope) {
  Finding finding;
  cross_check(finding, about(0.1), 1);
  EXPECT_EQ(finding.check, Check::kNone);
  EXPECT_EQ(finding.best_speedup, 1);
  EXPECT_EQ(finding.best_gain.value, 0.1);
}

TEST(LinearModel, KnowsTheSumOfTwoCoefficientsThatItCannotTellApart) {
  std::vector<double> rows, responses;
  for (int row = 0; row < 400; ++row) {
    const double twins = row % 2 == 0 ? 1 : -1, single = row / 2 % 2 == 0 ? 1 : -1,
                 noise = row / 4 % 2 == 0 ? 0.1 : -0.1;
    rows.insert(rows.end(), {twins, twins, single});
    responses.push_back(0.6 * twins - 0.2 * single + noise);
  }
  const Posterior posterior = LinearModel(rows, {1, 1, 1}).fit(responses, 0.1);
  EXPECT_NEAR(posterior.noise, 0.1, 0.002);
  EXPECT_NEAR(posterior.sum({{2, 1}}).value, -0.2, 0.001);
  EXPECT_NEAR(posterior.sum({{0, 1}, {1, 1}}).value, 0.6, 0.001);
  EXPECT_NEAR(posterior.sum({{0, 1}, {1, 1}}).reach.value(), 1.96 * 0.1 / 20, 0.0005);
  EXPECT_GT(posterior.sum({{0, 1}}).reach.value(), 1);
}

}  // namespace
}  // namespace causal::analysis
