#include "delay/account.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <random>

#include "delay/beat_detector.h"
#include "delay/pace_detector.h"
#include "delay/pause_limit.h"

namespace causal::delay {
namespace {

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

TEST_F(OneAccount, WhatAPauseLeavesOfAHoldStaysOwed) {
  account.set_terms({SliceId{2}, -1});
  account.ran_target(700us);
  account.begin_pause();
  account.ran_until(at(500));
  account.end_pause(0ns);
  EXPECT_EQ(account.debt(), 200us);
}

TEST(PauseLimit, PausesInARowAddUpToNoMoreThanTheLimit) {
  PauseLimit limit;
  Instant now(1s);
  Duration stalled{};
  for (int pause = 0; pause < 20; ++pause, now += 2us) {
    const Duration length = std::min<Duration>(limit.allowed(now, 2ms), 700us);
    limit.paused(now, now + length);
    now += length;
    stalled += length;
  }
  EXPECT_GT(stalled, 1500us);
  EXPECT_LT(stalled, 2ms);
  EXPECT_EQ(limit.allowed(now + 1ms, 2ms), 1800us);
}

TEST_F(OneAccount, ASlowedThreadIsHeldForWholePeriodsAndStopsNoOther) {
  account.set_terms({SliceId{2}, -0.25});
  for (int sample = 1; sample <= 40; ++sample) {
    account.sampled(500us, {.share = 1});
    account.commit();
    EXPECT_EQ(account.debt() % 500us, 0ns);
    EXPECT_LE(std::chrono::abs(account.debt() - sample * 125us), 250us);
  }
  EXPECT_EQ(clock->stopped(), 0ns);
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
  account.sampled(500us, {.share = 1});
  account.ran_until(at(6000));
  const Duration by_rate = (end_of_band(full) - end_of_band(full - 1)) / 2;
  EXPECT_NEAR(ratio(account.paid(), by_rate), 1, 0.001);
  account.sampled(500us, {.share = 1});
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
  account.sampled(500us, {.is_spinning = true});
  EXPECT_EQ(account.debt(), 200us);
}

TEST_F(OneAccount, AWaitThatNoWrapperSawAsksForDenseSamplesForAWhile) {
  account.begin_call(Site{3}, false);
  account.blocked_until(at(100));
  account.waited_for_peer(account.end_call().blocked);
  EXPECT_FALSE(account.unseen_waits().need_dense_samples(account.cpu_time()));
  account.blocked_until(at(200));
  EXPECT_TRUE(account.unseen_waits().need_dense_samples(account.cpu_time()));
  account.ran_until(at(100'000));
  EXPECT_FALSE(account.unseen_waits().need_dense_samples(account.cpu_time()));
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

}  // namespace
}  // namespace causal::delay
