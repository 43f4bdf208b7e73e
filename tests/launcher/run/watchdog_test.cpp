#include "run/watchdog.h"

#include <gtest/gtest.h>

#include "run/planner.h"

namespace causal::run {
namespace {

int steps_until_alarm(Duration stopped, Duration asked) {
  StandstillWatch watch;
  for (int step = 1; step <= 1000; ++step) {
    if (watch.stopped_too_long(10ms, stopped, asked)) return step;
  }
  return 0;
}

TEST(Watchdog, NoticesOnlyAWorldThatStandsStillUnasked) {
  EXPECT_EQ(steps_until_alarm(10ms, 0ms), 11);
  EXPECT_EQ(steps_until_alarm(10ms, 9ms), 0);
  EXPECT_EQ(steps_until_alarm(3ms, 0ms), 0);
}

TEST(Watchdog, JudgesASlowSliceByTheWorstBaseline) {
  Watchdog watchdog;
  watchdog.measured_baseline(0, 100);
  EXPECT_FALSE(watchdog.is_too_slow(0, 1000));
  for (const double cost : {200, 100}) watchdog.measured_baseline(0, cost);
  EXPECT_FALSE(watchdog.is_too_slow(0, 500));
  EXPECT_TRUE(watchdog.is_too_slow(0, 1000));
  EXPECT_FALSE(watchdog.is_too_slow(1, 1000));
}

TEST(Watchdog, BacksOffFurtherWhileOverrunsKeepComing) {
  Watchdog watchdog;
  const Duration first = watchdog.back_off();
  EXPECT_EQ(watchdog.back_off(), 2 * first);
  for (int slice = 0; slice < 20; ++slice) watchdog.went_well();
  EXPECT_EQ(watchdog.back_off(), first);
}

class OneTarget : public ::testing::Test {
 protected:
  OneTarget() {
    const std::vector<Sample> samples(100, {{targets.find_or_add({})}, 1ms});
    recording.add({samples}, 100ms);
  }

  Options options;
  Targets targets;
  profile::Writer nowhere{"/dev/null", profile::Format::kJsonLines};
  Recording recording{nowhere, targets};
  Planner planner{options, targets, recording, 1};
};

TEST_F(OneTarget, StopsTheWorldLessAfterAnOverrun) {
  planner.overran();
  for (int block = 0; block < 25; ++block)
    EXPECT_LE(std::ranges::max(planner.plan("op"), {}, &Dose::speedup).speedup, 0.5);
}

TEST_F(OneTarget, OfAFirstPhaseIsTriedOnlyInWholeRuns) {
  for (int step = 0; step < 100; ++step) recording.add({}, 10ms);
  EXPECT_TRUE(planner.plan("op").empty());
  options.end_to_end = true;
  EXPECT_FALSE(planner.plan("op").empty());
}

}  // namespace
}  // namespace causal::run
