#include "experiments/guard.h"

#include <gtest/gtest.h>

#include "experiments/scheduler.h"

namespace causal::experiments {
namespace {

int steps_until_alarm(Duration stopped, Duration asked) {
  Guard guard;
  for (int step = 1; step <= 1000; ++step) {
    if (guard.stopped_too_long(10ms, stopped, asked)) return step;
  }
  return 0;
}

TEST(Guard, NoticesOnlyAWorldThatStandsStillUnasked) {
  EXPECT_EQ(steps_until_alarm(10ms, 0ms), 11);
  EXPECT_EQ(steps_until_alarm(10ms, 9ms), 0);
  EXPECT_EQ(steps_until_alarm(3ms, 0ms), 0);
}

TEST(Guard, JudgesASlowSliceByTheWorstBaseline) {
  Guard guard;
  guard.measured_baseline(0, 100);
  EXPECT_FALSE(guard.is_too_slow(0, 1000));
  for (const double cost : {200, 100}) guard.measured_baseline(0, cost);
  EXPECT_FALSE(guard.is_too_slow(0, 500));
  EXPECT_TRUE(guard.is_too_slow(0, 1000));
  EXPECT_FALSE(guard.is_too_slow(1, 1000));
}

TEST(Guard, BacksOffFurtherWhileOverrunsKeepComing) {
  Guard guard;
  const Duration first = guard.back_off();
  EXPECT_EQ(guard.back_off(), 2 * first);
  for (int slice = 0; slice < 20; ++slice) guard.went_well();
  EXPECT_EQ(guard.back_off(), first);
}

TEST(Scheduler, StopsTheWorldLessAfterAnOverrun) {
  Scheduler scheduler({}, 1);
  scheduler.sampled(TargetId{0}, 100ms);
  scheduler.elapsed(100ms);
  scheduler.overran();
  for (int choice = 0; choice < 50; ++choice) EXPECT_LE(scheduler.choose(0, nullptr).value().speedup, 0.5);
}

TEST(Scheduler, TriesAFirstPhaseInWholeRuns) {
  for (const bool whole_runs : {false, true}) {
    Scheduler scheduler({}, 1, whole_runs);
    for (int sample = 0; sample < 100; ++sample) scheduler.sampled(TargetId{0}, 1ms);
    for (int step = 0; step < 100; ++step) scheduler.elapsed(10ms);
    EXPECT_EQ(scheduler.choose(0, nullptr).has_value(), whole_runs);
  }
}

}  // namespace
}  // namespace causal::experiments
