#include <gtest/gtest.h>

#include "analysis/analyse.h"
#include "analysis/distributions.h"
#include "simulation.h"

namespace causal::testing {
namespace {

using analysis::Bounded;
using analysis::Finding;
using analysis::Verdict;

constexpr unsigned kTrials = 300;

analysis::PointReport profiled(const Simulation& simulation, unsigned seed) {
  return analysis::analyse(Simulator(simulation, seed).run(), {}).points.at(0);
}

const Finding* line_of(const analysis::PointReport& point, int line) {
  for (const Finding& finding : point.targets) {
    if (finding.target.location == "app.cpp:" + std::to_string(line)) return &finding;
  }
  return nullptr;
}

// Estimates against the truth, over many runs.
class Score {
 public:
  void add(const Bounded& estimate, double truth) {
    ++count_;
    error_ += estimate.value - truth;
    if (!estimate.interval) return;
    ++intervals_;
    held_ += estimate.interval->low <= truth && truth <= estimate.interval->high ? 1 : 0;
    reach_ += (estimate.interval->high - estimate.interval->low) / 2;
  }

  double bias() const { return error_ / count_; }
  double coverage() const { return held_ / intervals_; }
  double reach() const { return reach_ / intervals_; }
  double share_with_intervals() const { return intervals_ / count_; }

 private:
  double count_ = 0;
  double intervals_ = 0;
  double error_ = 0;
  double held_ = 0;
  double reach_ = 0;
};

// Line 0 alone at a speedup of 70%, as with --fixed-line and --speedups 0,70.
Score at_seventy(Simulation simulation, double truth) {
  simulation.speedups = {0.7};
  Score score;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const Finding finding = profiled(simulation, seed).targets.at(0);
    EXPECT_EQ(finding.phase_factor, 1);
    score.add(finding.curve.at(1).gain, truth);
  }
  EXPECT_EQ(score.share_with_intervals(), 1);
  return score;
}

// With 300 trials, an interval that truly holds 95% falls below this about once in a hundred seeds.
constexpr double kLeastCoverage = 0.92;

TEST(Distributions, QuantilesMatchTheTables) {
  EXPECT_NEAR(analysis::normal_quantile(0.975), 1.959964, 1e-6);
  EXPECT_NEAR(analysis::t_quantile(0.975, 1), 12.7062, 1e-4);
  EXPECT_NEAR(analysis::t_quantile(0.975, 10), 2.22814, 1e-5);
}

TEST(Intervals, HoldTheTruthAndAreNoWiderThanTheyNeedBe) {
  const Score score = at_seventy({.lines = {{0.6}}}, 0.42);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LE(score.coverage(), 0.99);
  EXPECT_LT(score.reach(), 0.025);
}

TEST(Intervals, AllowForBaselinesThatExperimentsShare) {
  const Score score = at_seventy({.lines = {{0.6, 0}}, .noise = 0.05}, 0);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LT(score.reach(), 0.025);
}

TEST(Intervals, AllowForNoiseThatLingers) {
  const Score score = at_seventy({.lines = {{0.6, 0}}, .lingering = 0.05}, 0);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LT(score.reach(), 0.01);
}

TEST(Intervals, HoldOnAMachineThatStalls) {
  for (const double yield : {0.0, 1.0}) {
    const Score score = at_seventy({.lines = {{0.6, yield}}, .stall_chance = 0.05}, 0.42 * yield);
    EXPECT_NEAR(score.bias(), 0, 0.004);
    EXPECT_GE(score.coverage(), kLeastCoverage);
    EXPECT_LT(score.reach(), 0.03);
  }
}

TEST(Intervals, HoldForAProgramWithOneVisitInASlice) {
  const Score score = at_seventy(
      {.lines = {{0.6}}, .seconds = 3, .slice = 0.1, .noise = 0.03, .cost = [](double) { return 2e8; }}, 0.42);
  EXPECT_NEAR(score.bias(), 0, 0.005);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, AreNotMovedByDrift) {
  const Score score = at_seventy({.lines = {{0.6}}, .cost = [](double seconds) { return 1e6 * (1 + seconds); }}, 0.42);
  EXPECT_NEAR(score.bias(), 0, 0.003);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, AreNotMovedByPhasesOfVeryDifferentCost) {
  const auto cost = [](double seconds) { return std::fmod(seconds, 1) < 0.5 ? 2e5 : 2e6; };
  const Score score = at_seventy({.lines = {{0.6, 0}}, .seconds = 4, .cost = cost}, 0);
  EXPECT_NEAR(score.bias(), 0, 0.003);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, CountASlowPathOfTheProgramsOwn) {
  const Score score = at_seventy({.lines = {{0.6}}, .seconds = 10, .slow_path = 0.03}, 0.42 / (1 + 19 * 0.03));
  EXPECT_NEAR(score.bias(), 0, 0.015);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, CountALineThatGainsMuchInAFewSlices) {
  const auto now_and_then = [](double seconds) { return std::fmod(seconds, 0.37) < 0.074; };
  const Score score =
      at_seventy({.lines = {{0.9, 1, 1, now_and_then}}, .seconds = 7.4, .stall_chance = 0.03}, 0.7 * 0.9 * 0.2);
  EXPECT_NEAR(score.bias(), 0, 0.004);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(PhaseCorrection, ScalesALineToItsShareOfTheWholeRun) {
  const Simulation simulation{.lines = {{0.8, 1, 1, [](double seconds) { return seconds < 1; }},
                                        {0.4, 1, 1, [](double seconds) { return seconds >= 1; }}},
                              .seconds = 4};
  Score brief;
  Score lasting;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const analysis::PointReport point = profiled(simulation, seed);
    brief.add(line_of(point, 0)->slope, 0.2);
    lasting.add(line_of(point, 1)->slope, 0.3);
    EXPECT_EQ(point.targets[0].target.location, "app.cpp:1");
    EXPECT_NEAR(line_of(point, 0)->phase_factor, 0.25, 0.05);
  }
  for (const Score& score : {brief, lasting}) {
    EXPECT_NEAR(score.bias(), 0, 0.02);
    EXPECT_GE(score.coverage(), kLeastCoverage);
  }
}

TEST(PhaseCorrection, LeavesSteadyLinesAlone) {
  const Simulation simulation{.lines = {{0.5}, {0.3}}, .seconds = 10};
  for (unsigned seed = 0; seed < 20; ++seed) {
    for (const Finding& finding : profiled(simulation, seed).targets) EXPECT_NEAR(finding.phase_factor, 1, 0.01);
  }
}

// Line 0 is the best; three hotter lines gain nothing, and a dozen gain a little.
Simulation haystack() {
  Simulation simulation{.lines = {{0.26}, {0.65, 0}, {0.5, 0}, {0.4, 0}},
                        .seconds = 1,
                        .noise = 0.02,
                        .lingering = 0.02,
                        .stall_chance = 0.03};
  simulation.lines.resize(16, {0.06});
  return simulation;
}

TEST(Ranking, FindsTheBestLineInOneSecond) {
  double tried = 0;
  double first = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const analysis::PointReport point = profiled(haystack(), seed);
    const Finding* best = line_of(point, 0);
    if (best == nullptr || best->experiments < 3) continue;
    ++tried;
    first += best == point.targets.data() ? 1 : 0;
  }
  EXPECT_GT(tried, kTrials / 2);
  EXPECT_GE(first / tried, 0.96);
}

TEST(Ranking, LinesWithFewExperimentsBorrowIntervalsThatHold) {
  const Simulation simulation = haystack();
  Score slopes;
  Score steps;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const analysis::PointReport point = profiled(simulation, seed);
    for (int line = 0; line < static_cast<int>(simulation.lines.size()); ++line) {
      const Finding* finding = line_of(point, line);
      if (finding == nullptr) continue;
      const double slope = simulation.lines[line].activity * simulation.lines[line].yield;
      slopes.add(finding->slope, slope);
      for (std::size_t i = 1; i < finding->curve.size(); ++i)
        steps.add(finding->curve[i].gain, slope * finding->curve[i].speedup);
    }
  }
  EXPECT_GE(slopes.coverage(), 0.94);
  EXPECT_GE(steps.coverage(), 0.94);
}

TEST(Ranking, DoesNotOverstateTheWinnerAmongEquals) {
  Simulation simulation{.lines = std::vector<SimulatedLine>(6, {0.15}), .seconds = 3, .noise = 0.02};
  Score winner;
  for (unsigned seed = 0; seed < kTrials; ++seed) winner.add(profiled(simulation, seed).targets.at(0).slope, 0.15);
  EXPECT_NEAR(winner.bias(), 0, 0.007);
  EXPECT_GE(winner.coverage(), kLeastCoverage);
}

TEST(Ranking, DoesNotUnderstateAWinnerThatIsALittleAhead) {
  Simulation simulation{.lines = {{0.2}, {0.15}, {0.15}, {0.15}}, .seconds = 3, .noise = 0.02};
  Score winner;
  for (unsigned seed = 0; seed < kTrials; ++seed) winner.add(profiled(simulation, seed).targets.at(0).slope, 0.2);
  EXPECT_NEAR(winner.bias(), 0, 0.01);
  EXPECT_GE(winner.coverage(), kLeastCoverage);
}

TEST(Ranking, DoesNotOverstateAWinnerThatWasTriedMostForDoingWell) {
  Simulation simulation = haystack();
  simulation.seconds = 3;
  Score winner;
  for (unsigned seed = 0; seed < kTrials; ++seed) winner.add(profiled(simulation, seed).targets.at(0).slope, 0.26);
  EXPECT_NEAR(winner.bias(), 0, 0.01);
  EXPECT_GE(winner.coverage(), kLeastCoverage);
}

TEST(Ranking, PutsAPlateauWhereItsGainBelongs) {
  const Simulation simulation{.lines = {{0.8, 1, 0.24}, {0.35}}, .seconds = 10};
  for (unsigned seed = 0; seed < 20; ++seed) {
    const analysis::PointReport point = profiled(simulation, seed);
    const Finding& plateau = point.targets.at(1);
    EXPECT_EQ(plateau.target.location, "app.cpp:0");
    EXPECT_NEAR(plateau.best_gain.value, 0.24, 0.02);
    EXPECT_NEAR(plateau.levels_off_at.value_or(1), 0.3, 0.06);
    EXPECT_GE(point.targets[0].levels_off_at.value_or(1), 0.8);
  }
}

TEST(Verdicts, TellGainFromNothingAndFromContention) {
  const analysis::PointReport point = profiled({.lines = {{0.3, -0.5}, {0.6, 0}, {0.2}}, .seconds = 10}, 1);
  ASSERT_EQ(point.targets.size(), 3);
  EXPECT_EQ(point.targets[0].verdict, Verdict::kGain);
  EXPECT_EQ(point.targets[1].verdict, Verdict::kNoGain);
  EXPECT_EQ(point.targets[2].verdict, Verdict::kContention);
  EXPECT_NEAR(point.targets[2].slope.value, -0.15, 0.02);
}

TEST(Latency, PercentilesHoldTheTruth) {
  const Simulation simulation{.lines = {{0.5}}, .speedups = {0.6}, .latency = true, .cost = [](double) { return 2e5; }};
  analysis::ByPercentile<Score> scores;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const analysis::PointReport point = profiled(simulation, seed);
    EXPECT_NEAR(point.baseline_percentiles.value().at(0), 2e5 * std::log(2), 1.5e4);
    EXPECT_NEAR(point.targets.at(0).curve.at(1).gain.value, 0.3, 0.04);
    for (std::size_t i = 0; i < scores.size(); ++i)
      scores.at(i).add(point.targets[0].percentiles.value().at(i).at(1).gain, 0.3);
  }
  for (const Score& score : scores) {
    EXPECT_NEAR(score.bias(), 0, 0.025);
    EXPECT_GE(score.coverage(), 0.88);
    EXPECT_EQ(score.share_with_intervals(), 1);
  }
}

}  // namespace
}  // namespace causal::testing
