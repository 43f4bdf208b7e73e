// Barriers, locks and queues, on more cores than a test machine has.
#include "simulator/score.h"

namespace causal::testing {
namespace {

// One thread has more to do before each barrier than the others, on line 0. Then it does line 2 alone.
Model straggler(int cores) {
  Model model{.threads = std::vector<Steps>(cores, {work(1, 2400us), barrier(0), barrier(1)}), .cores = cores};
  model.threads[0] = {work(0, 4ms), barrier(0), work(2, 500us), visit(), barrier(1)};
  return model;
}

// The lock is held for line 0, and is the limit until that takes half the time.
Model locked(int cores) {
  const Steps round = {work(1, (cores - 1) * 200us), take(0), work(0, 400us), give(0), visit()};
  return {.threads = std::vector<Steps>(cores, round), .semaphores = {{0, 1}}, .cores = cores};
}

// Line 0 fills a queue, which the other threads can empty a good deal faster.
Model pool(int cores, int depth = 4) {
  Model model{.threads = std::vector<Steps>(cores, {take(0), give(1), work(1, (cores - 1) * 300us), visit()}),
              .semaphores = {{1, depth}},
              .cores = cores};
  model.threads[0] = {work(0, 500us), take(1), give(0)};
  return model;
}

void expect_true_curve(const Model& model, unsigned trials, Duration time, double tolerance,
                       double least_coverage = 0.8) {
  const double truths[] = {real_gain(model, {{0, 0.3}}), real_gain(model, {{0, 0.7}})};
  Score scores[2];
  for (unsigned seed = 0; seed < trials; ++seed) {
    const analysis::Report report = profile_of(model, {time, {0}, {0.3, 0.7}}, seed);
    for (const int i : {0, 1}) scores[i].add(report.points.at(0).targets.at(0).curve.at(i + 1).gain, truths[i]);
  }
  for (const Score& score : scores) {
    EXPECT_NEAR(score.bias(), 0, tolerance);
    EXPECT_GE(score.coverage(), least_coverage);
  }
}

class Cores : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Machines, Cores, ::testing::Values(2, 8, 64), ::testing::PrintToStringParamName());

TEST_P(Cores, AStragglerAtABarrier) { expect_true_curve(straggler(GetParam()), 10, 5s, 0.01); }
TEST_P(Cores, ALineInsideALock) { expect_true_curve(locked(GetParam()), 10, 5s, 0.01); }
TEST_P(Cores, AProducerForAPool) { expect_true_curve(pool(GetParam()), 10, 5s, 0.01); }

TEST_P(Cores, ADefaultRunPutsTheBestLineBeforeAHotterOneThatGainsNothing) {
  for (const Model& model : {straggler(GetParam()), pool(GetParam())}) {
    Score leader;
    const double truth = real_gain(model, {{0, 0.9}});
    for (unsigned seed = 0; seed < 5; ++seed) {
      const analysis::PointReport point = profile_of(model, {15s}, seed).points.at(0);
      EXPECT_EQ(point.targets.at(0).target.location, "app.cpp:0");
      EXPECT_NE(line_of(point, 1)->verdict, analysis::Verdict::kGain);
      leader.add(point.targets[0].best_gain, truth);
    }
    EXPECT_NEAR(leader.bias(), 0, 0.02);
  }
}

// Every thread runs line 0 and line 1 between barriers, which come more often than samples. Then one does line 2 alone.
Model short_rounds(int cores) {
  Model model{.threads = std::vector<Steps>(cores, {work(0, 200us), work(1, 100us), barrier(0), barrier(1)}),
              .cores = cores};
  model.threads[0].insert(model.threads[0].end() - 1, {work(2, 100us), visit()});
  return model;
}

TEST_P(Cores, ADefaultRunIsTrueOfEveryLine) {
  Score score;
  for (const auto make : {straggler, locked, +[](int cores) { return pool(cores); }, short_rounds}) {
    const Model model = make(GetParam());
    const analysis::Report report = profile_of(model, {30s}, 1);
    for (const analysis::Finding& found : report.points.at(0).targets) {
      const double speedup = found.levels_off_at ? 0.999 : std::min(found.best_speedup, 0.999);
      const double truth = real_gain(model, {{found.target.location.back() - '0', speedup}});
      EXPECT_NEAR(found.best_gain.value, truth, 0.055);
      score.add(found.best_gain, truth);
    }
  }
  EXPECT_LT(score.rms_error(), 0.02);
}

TEST(Queues, ADeepOneThatOutlastsTheFirstLeadInsIsWaitedFor) { expect_true_curve(pool(2, 64), 10, 10s, 0.015); }

TEST(FewCores, ThreadsThatTakeTurnsOnThem) {
  const Model model{.threads = std::vector<Steps>(6, {work(0, 600us), work(1, 400us), visit()}), .cores = 2};
  expect_true_curve(model, 10, 3s, 0.015, 0);  // A real run widens its intervals for this, by the doubt `queued`.
}

}  // namespace
}  // namespace causal::testing
