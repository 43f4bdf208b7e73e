// Runs with default flags, in which real slowdowns and virtual speedups check each other.
#include <cmath>

#include "simulator/score.h"

namespace causal::testing {
namespace {

using analysis::Check;
using analysis::Lag;
using analysis::Verdict;

analysis::PointReport profiled_for(const Model& model, Duration time, unsigned seed) {
  return profile_of(model, {time}, seed).points.at(0);
}

constexpr int kLines = 40;
constexpr int kOffPath = 100;

// Line N takes a share of the round that falls with N. No thread waits for the second, which runs for 60% of the time.
Model many_lines() {
  Model model{.threads = {{}, {work(kOffPath, 1200us), {Step::Kind::kSleep, kOffPath + 1, 800us}}},
              .jitter = 0.2,
              .lingering = 0.05};
  for (int line = 0; line < kLines; ++line) model.threads[0].push_back(work(line, 400us / (line + 1)));
  model.threads[0].push_back(visit());
  return model;
}

TEST(Slowdowns, GiveNineTenthsOfTheTimeATrueVerdict) {
  const Model model = many_lines();
  Duration round{};
  for (const Step& step : model.threads[0]) round += step.time;
  Score gains;
  Score sums;
  int confirmed = 0;
  double with_verdict = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const analysis::PointReport point = profiled_for(model, 30s, seed);
    for (const analysis::Finding& finding : point.targets)
      with_verdict += finding.verdict != Verdict::kNotEnoughData ? finding.sample_share : 0;
    for (int line = 0; line < kLines; ++line) {
      const analysis::Finding& finding = *line_of(point, line);
      gains.add(finding.best_gain, finding.best_speedup * ratio(model.threads[0][line].time, round));
    }
    EXPECT_EQ(point.targets.at(0).target.location, "app.cpp:0");
    confirmed += point.targets.at(0).check == Check::kConfirmed ? 1 : 0;
    EXPECT_TRUE(point.sum.value().passes);
    sums.add(point.sum.value().sum, 1);
    EXPECT_GT(point.slowed_by.value(), 0.05);
    EXPECT_LT(point.slowed_by.value(), 0.3);
  }
  EXPECT_GE(with_verdict / 20, 0.9);
  EXPECT_GE(confirmed, 17);
  EXPECT_LT(gains.rms_error(), 0.01);
  EXPECT_GE(gains.coverage(), 0.92);
  EXPECT_NEAR(sums.bias(), 0, 0.05);
}

TEST(Slowdowns, SeldomCallWorkOffThePathAGain) {
  int gains = 0;
  for (unsigned seed = 0; seed < 100; ++seed)
    gains += line_of(profiled_for(many_lines(), 5s, seed), kOffPath)->verdict == Verdict::kGain ? 1 : 0;
  EXPECT_LT(gains, 5);
}

// Two threads meet at a barrier, after lines 0 and 1.
Model two_paths(Duration first, Duration second) {
  return {.threads = {{work(0, first), barrier(0), visit()}, {work(1, second), barrier(0)}}, .jitter = 0.02};
}

TEST(CrossCheck, NamesTheTwoPathsOfATie) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const analysis::PointReport point = profiled_for(two_paths(4ms, 4ms), 20s, seed);
    for (const int line : {0, 1}) {
      const analysis::RankedTarget& target = *line_of(point, line);
      EXPECT_EQ(target.check, Check::kTied);
      EXPECT_LT(target.best_gain.value, 0.03);
      EXPECT_EQ(target.reason.value().next_limit.value().location, "app.cpp:" + std::to_string(1 - line));
    }
  }
}

TEST(CrossCheck, SaysWhoWaitsAndWhatEndsAGain) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const analysis::RankedTarget best = profiled_for(two_paths(4ms, 2400us), 20s, seed).targets.at(0);
    EXPECT_NEAR(best.best_gain.value, 0.4, 0.02);
    EXPECT_EQ(best.check, Check::kConfirmed);
    const analysis::Reason& reason = best.reason.value();
    EXPECT_EQ(reason.thread, "app:thread0");
    EXPECT_EQ(reason.waiter.value().thread, "app:thread1");
    EXPECT_EQ(reason.waiter.value().location, "app.cpp:" + std::to_string(kFirstWaitLine));
    EXPECT_EQ(reason.next_limit.value().location, "app.cpp:1");
  }
}

// A writer fills a table for a second, on line 0. It hands that to line 1, once the table before it is done.
Model compacting(Duration compaction) {
  Model model{.threads = {{}, {take(0), work(1, compaction), give(1)}}, .semaphores = {{1, 1}}};
  for (int write = 0; write < 2000; ++write) model.threads[0].insert(model.threads[0].end(), {work(0, 500us), visit()});
  model.threads[0].insert(model.threads[0].end(), {take(1), give(0)});
  return model;
}

TEST(LateEffects, AreNeverDeniedAndAreFoundInTwoMinutes) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    for (const Duration time : {3s, 30s}) {
      const analysis::PointReport point = profiled_for(compacting(1400ms), time, seed);
      const Verdict verdict = line_of(point, 1) != nullptr ? line_of(point, 1)->verdict : Verdict::kNotEnoughData;
      EXPECT_TRUE(verdict != Verdict::kNoGain && verdict != Verdict::kContention) << time.count() << ' ' << seed;
    }
  }
  for (unsigned seed = 0; seed < 3; ++seed) {
    const analysis::PointReport point = profiled_for(compacting(1400ms), 120s, seed);
    EXPECT_EQ(point.targets.at(0).target.location, "app.cpp:1") << seed;
    EXPECT_EQ(point.lags.at(0).state, Lag::State::kFound) << seed;
  }
}

TEST(LateEffects, AreRuledOutForAThreadThatNothingWaitsFor) {
  const Model model{.threads = {{work(0, 500us), visit()}, {work(1, 1ms)}}, .lingering = 0.02};
  for (unsigned seed = 0; seed < 10; ++seed) {
    const analysis::PointReport point = profiled_for(model, 20s, seed);
    EXPECT_EQ(point.lags.at(0).state, Lag::State::kRuledOut);
    EXPECT_EQ(line_of(point, 1)->verdict, Verdict::kNoGain);
  }
}

}  // namespace
}  // namespace causal::testing
