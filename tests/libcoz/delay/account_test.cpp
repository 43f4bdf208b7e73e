#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "delay/beat_detector.h"
#include "delay/pace_detector.h"
#include "libcoz/delay/simulation.h"

namespace causal::delay {
namespace {

using Programs = std::vector<std::vector<Step>>;

// Two threads meet, after which the first does some more alone. The target's stretch begins at step 4 of the first.
Programs meeting(int target, Step other, int serial) {
  return {{{Step::kTarget, target}, {Step::kWait, 0}, {Step::kWork, serial}, {Step::kVisit}, {Step::kPost, 1}},
          {other, {Step::kPost, 0}, {Step::kWait, 1}}};
}

double gain(const Programs& programs, double speedup, Duration period, bool with_rate, Duration time = 100ms) {
  Simulation baseline(programs, 0, period), faster(programs, speedup, period);
  if (with_rate) faster.teach_rate(0, 4);
  baseline.run(time / 4);
  faster.run(time);
  return 1 - faster.cost() / baseline.cost();
}

TEST(Schedules, ASerialProgramGainsItsShare) {
  EXPECT_NEAR(gain({{{Step::kTarget, 600}, {Step::kWork, 399}, {Step::kVisit}}}, 0.5, 50us, false), 0.3, 0.01);
}

TEST(Schedules, TheGainStopsWhereAnotherThreadBecomesTheSlowest) {
  const Programs programs = meeting(2000, {Step::kWork, 1200}, 500);
  EXPECT_NEAR(gain(programs, 0.3, 50us, false), 600.0 / 2500, 0.015);
  EXPECT_NEAR(gain(programs, 0.7, 50us, false), 800.0 / 2500, 0.015);
}

TEST(Schedules, ALineOffTheCriticalPathGainsNothing) {
  EXPECT_NEAR(gain(meeting(1000, {Step::kWork, 1500}, 100), 0.7, 50us, false), 0, 0.015);
}

TEST(Schedules, ASleepDoesNotShrink) {
  EXPECT_NEAR(gain(meeting(2000, {Step::kSleep, 1200}, 500), 0.7, 50us, false), 800.0 / 2500, 0.015);
}

TEST(Schedules, RoundsShorterThanASampleAreRightByRateAndWrongByLumps) {
  const Programs programs = meeting(200, {Step::kWork, 120}, 50);
  EXPECT_NEAR(gain(programs, 0.3, 1ms, true), 60.0 / 253, 0.01);
  EXPECT_NEAR(gain(programs, 0.7, 1ms, true), 80.0 / 253, 0.01);
  EXPECT_LT(gain(programs, 0.3, 1ms, false), 60.0 / 253 - 0.05);
}

class OneAccount : public ::testing::Test {
 protected:
  OneAccount() {
    account.open(*clock, *rates, at(0), 0ns, Site{1});
    account.set_period(500us);
    account.set_terms({SliceId{1}, 0.5});
  }

  static Instant at(int microseconds) { return Instant(1s + microseconds * 1us); }

  std::unique_ptr<WorldClock> clock = std::make_unique<WorldClock>();
  std::unique_ptr<RateTable> rates = std::make_unique<RateTable>();
  Account account;
};

TEST_F(OneAccount, APreemptedThreadIsCreditedOnlyWithWhatPassedMeanwhile) {
  clock->lift(at(50), 40us);
  clock->lift(at(150), 100us);
  clock->lift(at(250), 130us);
  account.ran_until(at(100));
  account.preempted_until(at(200));
  EXPECT_EQ(account.debt(), 70us);
}

TEST_F(OneAccount, LateInAStretchOnlyABandThatTheTargetFillsIsChargedByRate) {
  Rate& rate = rates->rates[RateTable::first_place(Site{1})];
  const int full = band_of(3ms), mixed = band_of(6ms);
  rate.site.set(Site{1});
  rate.slice.set(SliceId{1});
  rate.known_bands.set(bands_up_to(mixed));
  rate.full_bands.set(Bands{1} << full);
  rate.shares[full].set(1);
  rate.shares[mixed].set(0.5);
  account.ran_until(at(3000));
  account.sampled(500us, Finding::kInTarget);
  account.ran_until(at(6000));
  const Duration by_rate = (end_of_band(full) - end_of_band(full - 1)) / 2;
  EXPECT_NEAR(ratio(account.paid(), by_rate), 1, 0.001);
  account.sampled(500us, Finding::kInTarget);
  EXPECT_NEAR(ratio(account.paid() - by_rate, 250us), 1, 0.001);
}

TEST_F(OneAccount, ALatenessThatIsLongAndVariesAgesNoStretch) {
  int time = 0;
  for (const int lateness : {30, 150, 45}) {
    account.ran_until(at(time += 100 + lateness));
    account.stood_still(lateness * 1us);
  }
  EXPECT_EQ(account.age(), 300us);
  account.stood_still(1ms);
  EXPECT_EQ(account.age(), 0us);
}

// The thread spins for the last third of each round.
int new_periods_wanted(double rounds_per_sample) {
  BeatDetector beat;
  int wanted = 0;
  for (int n = 0; n < 1000; ++n) {
    beat.sampled(std::fmod(n * rounds_per_sample, 1.0) > 2.0 / 3);
    if (beat.wants_new_period()) ++wanted, beat.period_changed();
  }
  return wanted;
}

TEST(BeatDetector, AsksForANewPeriodOnlyWhenSamplesKeepStepWithTheRounds) {
  EXPECT_EQ(new_periods_wanted(3.382), 0);
  EXPECT_EQ(new_periods_wanted(0.19), 0);
  EXPECT_GT(new_periods_wanted(3.01), 20);
}

TEST_F(OneAccount, ABriefPreemptionEarnsNoCreditForALongCharge) {
  clock->lift(at(110), 7000us);
  account.ran_until(at(100));
  account.preempted_until(at(120));
  EXPECT_EQ(account.paid(), 20us + account.period());
}

TEST_F(OneAccount, AnUnseenWaitPaysOneForOneUpToTheWake) {
  clock->lift(at(2050), 300us);
  clock->lift(at(2500), 900us);
  account.ran_until(at(2000));
  account.blocked_until(at(2100));
  EXPECT_EQ(account.debt(), 800us);
  account.ran_until(at(4000));
  account.blocked_until(at(9000));
  EXPECT_EQ(account.debt(), 0us);
}

TEST_F(OneAccount, SpinningIsWaiting) {
  clock->lift(at(100), 700us);
  account.ran_until(at(500));
  account.sampled(500us, Finding::kSpinning);
  EXPECT_EQ(account.debt(), 200us);
}

TEST_F(OneAccount, AWaitThatNoWrapperSawAsksForDenseSamplesForAWhile) {
  account.begin_call(Site{3}, false);
  account.blocked_until(at(100));
  account.waited_for_peer(account.end_call().blocked);
  EXPECT_FALSE(account.needs_dense_samples());
  account.blocked_until(at(200));
  EXPECT_TRUE(account.needs_dense_samples());
  account.ran_until(at(100'000));
  EXPECT_FALSE(account.needs_dense_samples());
}

TEST_F(OneAccount, DebtsOfAnEarlierSliceAreDropped) {
  clock->lift(at(100), 700us);
  account.set_terms({SliceId{2}, 0, at(200), 700us});
  EXPECT_EQ(account.debt(), 0us);
}

TEST_F(OneAccount, AnAnnouncedWaitIsCreditedOnceAndOnlyIfAPeerEndedIt) {
  for (const bool ended_by_peer : {false, true}) {
    const Duration owed = account.debt();
    const Instant start = account.accounted_until();
    account.begin_announced_wait();
    clock->lift(start, clock->stopped() + 1000us);
    account.begin_call(Site{3}, false);
    account.blocked_until(start + 300us);
    account.waited_for_peer(account.end_call().blocked);
    account.end_announced_wait(ended_by_peer);
    EXPECT_EQ(account.debt() - owed, ended_by_peer ? 700us : 1000us);
  }
}

TEST(PaceDetector, TellsAScheduleFromALength) {
  PaceDetector schedule, length;
  std::mt19937 random(1);
  Instant clock{1s};
  bool on_schedule = false, by_length = false;
  for (int beat = 0; beat < 100; ++beat) {
    const Duration work = 1ms + random() % 50 * 1us;
    on_schedule = schedule.sleeps(Instant(beat * 3ms + work), Instant((beat + 1) * 3ms));
    by_length = by_length || length.sleeps(clock + work, clock + work + 2ms);
    clock += work + 2ms;
  }
  EXPECT_TRUE(on_schedule);
  EXPECT_FALSE(by_length);
}

class Properties : public ::testing::Test {
 protected:
  Properties() { setenv("RC_PARAMS", "seed=1 max_success=40", 1); }

  static Programs any_programs() {
    const auto length = [] { return *rc::gen::resize(100, rc::gen::inRange(1, 400)); };
    const int target = length(), serial = length();
    return meeting(target, {*rc::gen::element(Step::kWork, Step::kSleep, Step::kTarget), length()}, serial);
  }

  static Simulation any_run(double speedup) {
    Simulation simulation(any_programs(), speedup, *rc::gen::element(20us, 100us), *rc::gen::arbitrary<unsigned>());
    simulation.teach_rate(0, 4);
    simulation.run(8ms);
    return simulation;
  }

  static double any_speedup() { return *rc::gen::element(0.1, 0.5, 0.9, 1.0); }
};

TEST_F(Properties, NoSpeedupInsertsNothing) {
  EXPECT_TRUE(rc::check([] {
    const Simulation run = any_run(0);
    RC_ASSERT(run.stopped() + run.paused(0) + run.paused(1) == 0ns);
  }));
}

TEST_F(Properties, VirtualTimeNeverRunsBackwards) {
  EXPECT_TRUE(rc::check([] {
    const Simulation run = any_run(any_speedup());
    RC_ASSERT(std::is_sorted(run.visits().begin(), run.visits().end()));
    RC_ASSERT(run.largest_step_back() == 0ns);
  }));
}

TEST_F(Properties, NoDelayIsPaidTwice) {
  EXPECT_TRUE(rc::check([] {
    const Simulation run = any_run(any_speedup());
    constexpr Duration kForecastReach = 200us;
    RC_ASSERT(std::max(run.paused(0), run.paused(1)) <= run.stopped() + kForecastReach);
  }));
}

}  // namespace
}  // namespace causal::delay
