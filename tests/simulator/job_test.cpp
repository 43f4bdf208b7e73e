// MPI jobs, in which each simulated thread stands for a rank.
#include "simulator/score.h"

namespace causal::testing {
namespace {

constexpr int kRanks = 64;

Model job_of(const Steps& round) {
  Model model{.threads = std::vector<Steps>(kRanks, round), .cores = kRanks, .jitter = 0.02, .is_job = true};
  model.threads[0].push_back(visit());
  return model;
}

void expect_true_curve(const Model& model, const analysis::RankedTarget& target, int line) {
  ASSERT_EQ(target.curve.size(), 4);
  for (const analysis::Step& step : std::span(target.curve).subspan(1))
    EXPECT_NEAR(step.gain.value, real_gain(model, {{line, step.speedup}}), 0.03) << step.speedup;
}

TEST(Job, AHoldThatStallsEveryRankAtABarrierIsCountedOnce) {
  for (const Duration unit : {100us, 1000us}) {
    const Model model = job_of({work(0, 2 * unit), work(1, unit), barrier(0), work(2, unit), barrier(1)});
    const analysis::PointReport point = profile_of(model, {unit < 1ms ? 6s : 20s}, 1).points.at(0);
    EXPECT_NEAR(point.sum.value().sum.value, 1, 0.15) << unit.count();
    EXPECT_TRUE(point.control.value().passes);
    const analysis::RankedTarget& leader = *line_of(point, 0);
    EXPECT_NEAR(leader.slowdown.value().value, 0.5, 0.08);
    expect_true_curve(model, leader, 0);
  }
}

TEST(Job, AGainIsGivenToTheRankThatItComesFrom) {
  Model model = job_of({work(0, 1800us), work(1, 600us), barrier(0)});
  model.threads[41][0].time = 3400us;
  const analysis::PointReport point = profile_of(model, {30s}, 1).points.at(0);
  const analysis::RankedTarget& leader = point.targets.at(0);
  EXPECT_EQ(leader.target.location, "app.cpp:0");
  expect_true_curve(model, leader, 0);
  ASSERT_EQ(leader.ranks.size(), kRanks);
  EXPECT_EQ(leader.ranks[0].name, "rank 41");
  EXPECT_NEAR(leader.ranks[0].slope.value, 0.85, 0.15);
  EXPECT_LT(leader.ranks[1].slope.value, 0.1);
}

TEST(Job, ASlowRanksGainEndsWhereTheOthersTakeOver) {
  Model model = job_of({work(1, 2400us), barrier(0)});
  model.threads[7][0] = work(0, 4ms);
  const analysis::PointReport point = profile_of(model, {30s}, 1).points.at(0);
  EXPECT_EQ(point.targets.at(0).target.location, "app.cpp:0");
  EXPECT_NEAR(point.targets[0].best_gain.value, real_gain(model, {{0, 0.99}}), 0.03);
  EXPECT_TRUE(point.targets[0].levels_off_at);
  EXPECT_NE(line_of(point, 1)->verdict, analysis::Verdict::kGain);
}

// Its samples are far rarer than its rounds, and no call tells the rounds apart. So each hold comes as a lump.
TEST(Job, AFailedControlWithholdsTheVerdicts) {
  Model model = job_of({work(0, 200us), work(1, 100us), barrier(0)});
  model.learns_rates = false;
  const analysis::PointReport point = profile_of(model, {10s}, 1).points.at(0);
  EXPECT_FALSE(point.control.value().passes);
  ASSERT_FALSE(point.targets.empty());
  for (const analysis::Finding& finding : point.targets) EXPECT_EQ(finding.doubt, "control");
}

}  // namespace
}  // namespace causal::testing
