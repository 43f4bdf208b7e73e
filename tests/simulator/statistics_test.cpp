// Bias, coverage and ranking of whole runs, against gains that are known.
#include <cmath>

#include "analysis/distributions.h"
#include "simulator/score.h"

namespace causal::testing {
namespace {

using analysis::Finding;
using analysis::Verdict;

constexpr unsigned kTrials = 300;
// With 300 trials, an interval that truly holds 95% falls below this about once in a hundred seeds.
constexpr double kLeastCoverage = 0.92;

analysis::PointReport profiled(const Model& model, const Trial& trial, unsigned seed) {
  return profile_of(model, trial, seed).points.at(0);
}

// One thread whose lines take these shares of a round. The rest of it is out of scope.
Model serial(const std::vector<double>& shares, Duration round = 1ms) {
  Steps steps;
  Duration rest = round;
  for (const double share : shares) {
    steps.push_back(work(static_cast<int>(steps.size()), scaled(round, share)));
    rest -= steps.back().time;
  }
  steps.insert(steps.end(), {work(kNoLine, rest), visit()});
  return {.threads = {steps}};
}

// Adds a thread that no other waits for, whose line runs for this share of the time.
Model with_bystander(Model model, int line, double share) {
  model.threads.push_back({work(line, scaled(2ms, share)), work(kNoLine, scaled(2ms, 1 - share))});
  ++model.cores;
  return model;
}

Model scaled_over_time(Model model, const std::function<double(double)>& scale) {
  for (Step& step : model.threads[0]) step.scale = scale;
  return model;
}

// Line 0 alone at a speedup of 70%, as with --fixed-line and --speedups 0,70.
Score at_seventy(const Model& model, double truth, Duration time = 5s, unsigned trials = kTrials) {
  Score score;
  for (unsigned seed = 0; seed < trials; ++seed) {
    const Finding finding = profiled(model, {time, {0}, {0.7}}, seed).targets.at(0);
    EXPECT_EQ(finding.phase_factor, 1);
    score.add(finding.curve.at(1).gain, truth);
  }
  EXPECT_EQ(score.share_with_intervals(), 1);
  return score;
}

TEST(Distributions, QuantilesMatchTheTables) {
  EXPECT_NEAR(analysis::normal_quantile(0.975), 1.959964, 1e-6);
  EXPECT_NEAR(analysis::t_quantile(0.975, 1), 12.7062, 1e-4);
  EXPECT_NEAR(analysis::t_quantile(0.975, 10), 2.22814, 1e-5);
}

TEST(Intervals, HoldTheTruthAndAreNoWiderThanTheyNeedBe) {
  const Score score = at_seventy(serial({0.6}, 10ms), 0.42);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LT(score.reach(), 0.025);
}

TEST(Intervals, AllowForBaselinesThatExperimentsShare) {
  Model model = with_bystander(serial({}), 0, 0.6);
  model.jitter = 0.3;
  const Score score = at_seventy(model, 0);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LE(score.coverage(), 0.99);
  EXPECT_LT(score.reach(), 0.025);
}

TEST(Intervals, AllowForNoiseThatLingers) {
  Model model = with_bystander(serial({}), 0, 0.6);
  model.lingering = 0.05;
  const Score score = at_seventy(model, 0);
  EXPECT_NEAR(score.bias(), 0, 0.002);
  EXPECT_GE(score.coverage(), kLeastCoverage);
  EXPECT_LT(score.reach(), 0.02);
}

TEST(Intervals, HoldOnAMachineThatStalls) {
  for (auto [model, truth] : {std::pair(serial({0.6}), 0.42), std::pair(with_bystander(serial({}), 0, 0.6), 0.0)}) {
    model.stalls = 1;
    const Score score = at_seventy(model, truth);
    EXPECT_NEAR(score.bias(), 0, 0.004);
    EXPECT_GE(score.coverage(), kLeastCoverage);
    EXPECT_LT(score.reach(), 0.03);
  }
}

TEST(Intervals, HoldForAProgramWithOneVisitInASlice) {
  const Score score = at_seventy(serial({0.6}, 200ms), 0.42, 6s);
  EXPECT_NEAR(score.bias(), 0, 0.005);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, AreNotMovedByDrift) {
  const Model model{.threads = {{work(0, 600us), give(0), work(kNoLine, 400us), visit()}}};
  const Score score = at_seventy(scaled_over_time(model, [](double seconds) { return 1 + seconds / 2; }), 0.42);
  EXPECT_NEAR(score.bias(), 0, 0.003);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, AreNotMovedByPhasesOfVeryDifferentCost) {
  const auto scale = [](double seconds) { return std::fmod(seconds, 3.5) < 1.75 ? 0.2 : 2; };
  const Score score = at_seventy(with_bystander(scaled_over_time(serial({}), scale), 0, 0.6), 0, 14s);
  EXPECT_NEAR(score.bias(), 0, 0.003);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(Gains, CountASlowPathOfTheProgramsOwn) {
  Model model = serial({0.6});
  model.threads[0].push_back({Step::Kind::kWork, 1, 19ms, 0.03});
  // Skewed noise costs the interval a point of coverage, so it takes more trials to tell that from a fault.
  const Score score = at_seventy(model, 0.42 / (1 + 19 * 0.03), 10s, 4 * kTrials);
  EXPECT_NEAR(score.bias(), 0, 0.015);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

// Line 0 takes this share of each round during its phase, and other code takes it otherwise.
void add_phase(Model& model, int line, double share, const std::function<bool(double)>& in_phase) {
  const Duration time = scaled(1ms, share);
  Steps& steps = model.threads[0];
  steps.insert(steps.begin(),
               {{Step::Kind::kWork, line, time, 1, [=](double seconds) { return in_phase(seconds); }},
                {Step::Kind::kWork, kNoLine, time, 1, [=](double seconds) { return !in_phase(seconds); }}});
}

TEST(Gains, CountALineThatGainsMuchInAFewSlices) {
  Model model = serial({}, 100us);
  add_phase(model, 0, 0.9, [](double seconds) { return std::fmod(seconds, 1.3) < 0.26; });
  const Score score = at_seventy(model, 0.7 * 0.9 * 0.2, 13s);
  EXPECT_NEAR(score.bias(), 0, 0.006);
  EXPECT_GE(score.coverage(), kLeastCoverage);
}

TEST(PhaseCorrection, ScalesALineToItsShareOfTheWholeRun) {
  Model model = serial({}, 200us);
  add_phase(model, 0, 0.8, [](double seconds) { return seconds < 1; });
  model.threads.push_back({work(kNoLine, 1ms)});
  Score brief;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    Model both = model;
    both.threads[0][1].scale = [](double seconds) { return seconds < 1 ? 0 : 0.5; };
    both.threads[0].insert(both.threads[0].begin(),
                           {Step::Kind::kWork, 1, 400us, 1, [](double seconds) { return seconds >= 1; }});
    const analysis::PointReport point = profiled(both, {4s}, seed);
    brief.add(line_of(point, 0)->slope, 0.2);
    EXPECT_EQ(point.targets[0].target.location, "app.cpp:1");
    EXPECT_NEAR(line_of(point, 1)->slope.value, 0.3, 0.06);
  }
  EXPECT_NEAR(brief.bias(), 0, 0.02);
  EXPECT_GE(brief.coverage(), kLeastCoverage);
}

TEST(PhaseCorrection, LeavesSteadyLinesAlone) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    for (const Finding& finding : profiled(serial({0.5, 0.3}), {10s}, seed).targets)
      EXPECT_NEAR(finding.phase_factor, 1, 0.01);
  }
}

// Line 0 is the best; a dozen gain a little, and three hotter lines gain nothing.
constexpr int kSmallLines = 12;

Model haystack() {
  std::vector<double> shares(1 + kSmallLines, 0.06);
  shares[0] = 0.26;
  Model model = with_bystander(with_bystander(with_bystander(serial(shares), 13, 0.65), 14, 0.5), 15, 0.4);
  model.lingering = 0.02;
  model.stalls = 2;
  return model;
}

TEST(Ranking, FindsTheBestLineInOneSecond) {
  double first = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed)
    first += profiled(haystack(), {1s}, seed).targets.at(0).target.location == "app.cpp:0" ? 1 : 0;
  EXPECT_GE(first / kTrials, 0.95);
}

TEST(Ranking, LinesWithFewExperimentsBorrowIntervalsThatHold) {
  Score slopes;
  Score steps;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const analysis::PointReport point = profiled(haystack(), {1s}, seed);
    for (int line = 0; line < 16; ++line) {
      const Finding* finding = line_of(point, line);
      if (finding == nullptr) continue;
      const double slope = line == 0 ? 0.26 : line <= kSmallLines ? 0.06 : 0;
      slopes.add(finding->slope, slope);
      for (std::size_t i = 1; i < finding->curve.size(); ++i)
        steps.add(finding->curve[i].gain, slope * finding->curve[i].speedup);
    }
  }
  EXPECT_GE(slopes.coverage(), 0.94);
  EXPECT_GE(steps.coverage(), 0.94);
}

void expect_true_winner(Model model, double truth, double tolerance) {
  model.jitter = 0.2;
  Score winner;
  for (unsigned seed = 0; seed < kTrials; ++seed) winner.add(profiled(model, {3s}, seed).targets.at(0).slope, truth);
  EXPECT_NEAR(winner.bias(), 0, tolerance);
  EXPECT_GE(winner.coverage(), kLeastCoverage);
}

TEST(Ranking, DoesNotOverstateTheWinnerAmongEquals) { expect_true_winner(serial(std::vector(6, 0.15)), 0.15, 0.007); }
TEST(Ranking, DoesNotUnderstateAWinnerThatIsALittleAhead) {
  expect_true_winner(serial({0.2, 0.15, 0.15, 0.15}), 0.2, 0.01);
}
TEST(Ranking, DoesNotOverstateAWinnerThatWasTriedMostForDoingWell) {
  // A slope is a share of all the time, and the machine stalls for 19 ms twice in a second.
  expect_true_winner(haystack(), 0.26 / (1 + 2 * 0.019), 0.01);
}

TEST(Ranking, PutsAPlateauWhereItsGainBelongs) {
  const Model model{.threads = {{work(0, 650us), take(0), work(1, 350us), visit(), give(1)},
                                {work(kNoLine, 410us), give(0), take(1)}},
                    .jitter = 0.02};
  for (unsigned seed = 0; seed < 20; ++seed) {
    const analysis::PointReport point = profiled(model, {10s}, seed);
    const Finding& plateau = point.targets.at(1);
    EXPECT_EQ(plateau.target.location, "app.cpp:0");
    EXPECT_NEAR(plateau.best_gain.value, 0.24, 0.02);
    EXPECT_NEAR(plateau.levels_off_at.value_or(1), 0.37, 0.06);
    EXPECT_GE(point.targets[0].levels_off_at.value_or(1), 0.8);
  }
}

TEST(Verdicts, TellGainFromNothingAndFromContention) {
  // Line 0 keeps a thread away from a lock that the other needs.
  const Model model{.threads = {{take(0), work(1, 200us), give(0), work(kNoLine, 100us), visit()},
                                {work(0, 1500us), take(0), work(kNoLine, 500us), give(0)},
                                {work(2, 1ms)}},
                    .semaphores = {{0, 1}},
                    .cores = 3};
  const analysis::PointReport point = profiled(model, {30s}, 1);
  ASSERT_EQ(point.targets.size(), 3);
  EXPECT_EQ(line_of(point, 1)->verdict, Verdict::kGain);
  EXPECT_EQ(line_of(point, 2)->verdict, Verdict::kNoGain);
  EXPECT_EQ(point.targets[2].verdict, Verdict::kContention);
}

TEST(Latency, PercentilesHoldTheTruth) {
  const Model model{
      .threads = {{begin_request(), work(0, 100us), take(0), give(0), work(kNoLine, 100us), end_request()}},
      .semaphores = {{0, 1}},
      .jitter = 0.1};
  const auto percentiles_of = [](const Model& one) {
    return profiled(one, {20s, {0}, {0}}, 0).baseline_percentiles.value();
  };
  Model faster = model;
  faster.threads[0][1].time = 40us;
  const analysis::ByPercentile<double> before = percentiles_of(model), after = percentiles_of(faster);
  EXPECT_NEAR(before[0], 2e5, 4e3);
  analysis::ByPercentile<Score> scores;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Finding finding = profiled(model, {2s, {0}, {0.6}}, seed).targets.at(0);
    EXPECT_NEAR(finding.curve.at(1).gain.value, 0.3, 0.01);
    for (std::size_t i = 0; i < scores.size(); ++i)
      scores.at(i).add(finding.percentiles.value().at(i).at(1).gain, 1 - after.at(i) / before.at(i));
  }
  for (const Score& score : scores) {
    EXPECT_NEAR(score.bias(), 0, 0.01);
    EXPECT_GE(score.coverage(), 0.88);
    EXPECT_EQ(score.share_with_intervals(), 1);
  }
}

TEST(Latency, TheTailIsNotStatedWhereRequestsKeepTheirOwnPace) {
  const Model model{.threads = {{sleep(3ms), begin_request(), work(0, 300us), end_request()}}, .jitter = 0.1};
  const auto curves = profiled(model, {3s, {0}, {0.6}}, 1).targets.at(0).percentiles.value();
  EXPECT_EQ(curves[1].size(), 2);
  EXPECT_TRUE(curves[2].empty());
}

}  // namespace
}  // namespace causal::testing
