// One long slice at a time: does the virtual clock show what a real speedup would?
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "simulator/simulator.h"

namespace causal::testing {
namespace {

// Two threads meet, after which the first does some more alone. Line 0 is the first thread's before they meet.
Model meeting(Duration first, const Step& other, Duration alone, Duration period = 50us) {
  return {.threads = {{work(0, first), take(0), work(2, alone), visit(), give(1)}, {other, give(0), take(1)}},
          .period = period,
          .jitter = 0};
}

double predicted_gain(const Model& model, const std::map<int, double>& speedups) {
  Simulator simulator(model, 1);
  const auto cost = [&] {
    const std::vector<Instant> visits = simulator.visits_in(2s);
    return ratio(visits.back() - visits.front(), 1ns) / static_cast<double>(visits.size() - 1);
  };
  const double baseline = cost();
  std::vector<run::Dose> doses;
  doses.reserve(speedups.size());
  for (const auto& [line, speedup] : speedups) doses.push_back({simulator.target_of(line), speedup});
  simulator.begin(doses);
  return 1 - cost() / baseline;
}

TEST(Accounting, ASerialProgramGainsItsShare) {
  EXPECT_NEAR(predicted_gain({.threads = {{work(0, 600us), work(1, 400us), visit()}}}, {{0, 0.5}}), 0.3, 0.01);
}

TEST(Accounting, TheGainStopsWhereAnotherThreadBecomesTheSlowest) {
  const Model model = meeting(2000us, work(1, 1200us), 500us);
  EXPECT_NEAR(predicted_gain(model, {{0, 0.3}}), 600.0 / 2500, 0.015);
  EXPECT_NEAR(predicted_gain(model, {{0, 0.7}}), 800.0 / 2500, 0.015);
}

TEST(Accounting, ALineOffTheCriticalPathGainsNothing) {
  EXPECT_NEAR(predicted_gain(meeting(1000us, work(1, 1500us), 100us), {{0, 0.7}}), 0, 0.015);
}

TEST(Accounting, ASleepDoesNotShrink) {
  EXPECT_NEAR(predicted_gain(meeting(2000us, sleep(1200us), 500us), {{0, 0.7}}), 800.0 / 2500, 0.015);
}

TEST(Accounting, RoundsShorterThanASampleAreRight) {
  const Model model = meeting(200us, work(1, 120us), 50us, 1ms);
  EXPECT_NEAR(predicted_gain(model, {{0, 0.3}}), 60.0 / 250, 0.01);
  EXPECT_NEAR(predicted_gain(model, {{0, 0.7}}), 80.0 / 250, 0.01);
}

TEST(Accounting, EachTargetOfASliceHasItsOwnSpeedup) {
  for (const Duration period : {Duration(50us), Duration(5ms)}) {
    const Model model = meeting(2000us, work(1, 1600us), 500us, period);
    EXPECT_NEAR(predicted_gain(model, {{0, 0.7}, {1, 0.25}, {2, 0.4}}), (800.0 + 200) / 2500, 0.015) << period.count();
  }
}

class Properties : public ::testing::Test {
 protected:
  Properties() { setenv("RC_PARAMS", "seed=1 max_success=40", 1); }

  static std::vector<Instant> any_run(double speedup, const std::function<void(Simulator&)>& check) {
    const auto length = [] { return *rc::gen::resize(100, rc::gen::inRange(1, 400)) * 1us; };
    const Duration first = length(), other = length(), alone = length();
    const Step steps[] = {work(0, other), work(1, other), sleep(other)};
    Simulator simulator(meeting(first, steps[*rc::gen::element(0, 1, 2)], alone, *rc::gen::element(20us, 100us)),
                        *rc::gen::arbitrary<unsigned>());
    simulator.visits_in(8ms);
    simulator.begin({{simulator.target_of(0), speedup}});
    std::vector<Instant> visits = simulator.visits_in(8ms);
    check(simulator);
    return visits;
  }

  static double any_speedup() { return *rc::gen::element(0.1, 0.5, 0.9, 1.0); }
};

TEST_F(Properties, NoSpeedupInsertsNothing) {
  EXPECT_TRUE(rc::check(
      [] { any_run(0, [](Simulator& run) { RC_ASSERT(run.stopped() + run.paused(0) + run.paused(1) == 0ns); }); }));
}

TEST_F(Properties, VirtualTimeNeverRunsBackwards) {
  EXPECT_TRUE(rc::check([] {
    RC_ASSERT(std::ranges::is_sorted(any_run(any_speedup(), [](Simulator& run) {
      for (int step = 0; step < 100; ++step) {
        const Duration before = run.stopped();
        run.visits_in(10us);
        RC_ASSERT(run.stopped() >= before);
      }
    })));
  }));
}

TEST_F(Properties, NoDelayIsPaidTwice) {
  EXPECT_TRUE(rc::check([] {
    any_run(any_speedup(), [](Simulator& run) {
      constexpr Duration kForecastReach = 200us;
      RC_ASSERT(std::max(run.paused(0), run.paused(1)) <= run.stopped() + kForecastReach);
    });
  }));
}

}  // namespace
}  // namespace causal::testing
