#include <gtest/gtest.h>

#include <memory>

#include "run/meter.h"
#include "run/options.h"
#include "run/rate_learner.h"
#include "run/tempo.h"
#include "run/tuning.h"

namespace causal::run {
namespace {

TEST(RateLearner, TellsARareSlowPathFromTheUsualRound) {
  Targets targets;
  const TargetId usual = targets.find_or_add({.location = "a:1"}), slow = targets.find_or_add({.location = "a:2"});
  const auto table = std::make_unique<delay::RateTable>();
  RateLearner learner(*table);
  const delay::Site site = delay::site_of(1, 2);
  for (int age = 0; age < 128; ++age) learner.add({site, age * 4us, 500us}, std::vector{age < 32 ? usual : slow});
  learner.publish(delay::SliceId{5}, std::vector<Dose>{{slow, 0.5}});
  const delay::Rate& rate = *table->find(site);
  EXPECT_EQ(rate.target_time(delay::SliceId{5}, 0us, 64us), 0us);
  EXPECT_NEAR(ratio(rate.target_time(delay::SliceId{5}, 0us, 512us), 1us), 384, 4);
  EXPECT_EQ(rate.target_time(delay::SliceId{6}, 0us, 128us), 0us);
  EXPECT_TRUE(rate.knows(100us));
  EXPECT_FALSE(rate.knows(1ms));
  EXPECT_EQ(rate.full_bands.get(),
            delay::bands_up_to(delay::band_of(500us)) - delay::bands_up_to(delay::band_of(100us)));
}

TEST(RateLearner, TheTimeThatASampleTakesToArriveFavoursNoLine) {
  for (const int length : {10, 50, 100, 250}) {
    Targets targets;
    const TargetId early = targets.find_or_add({.location = "a:1"}), late = targets.find_or_add({.location = "a:2"});
    const auto table = std::make_unique<delay::RateTable>();
    RateLearner learner(*table);
    const delay::Site site = delay::site_of(1, 2);
    for (int n = 0; n < 250; ++n)
      learner.add({site, length * n * 4ns + 8us, 500us}, std::vector{n < 100 ? early : late});
    learner.publish(delay::SliceId{5}, std::vector<Dose>{{early, 0.5}});
    EXPECT_NEAR(ratio(table->find(site)->target_time(delay::SliceId{5}, 0us, length * 1us), length * 1us), 0.4, 0.01)
        << length;
  }
}

TEST(SamplingPeriod, KeepsSamplesUnderTwoPercentWithinItsBounds) {
  EXPECT_EQ(tuning::period_for(2us), tuning::kShortestPeriod);
  for (const Duration cost : {7us, 14us, 30us, 45us}) EXPECT_LT(ratio(cost, tuning::period_for(cost)), 0.02);
  EXPECT_EQ(tuning::period_for(1s), tuning::kLongestPeriod);
}

class Metered : public ::testing::Test {
 protected:
  // Visits every millisecond, of which the world stands still for a quarter.
  std::optional<Reading> slice(bool is_paced) {
    meter.begin_slice(time + 5ms);
    const Instant closes = time + 15ms;
    for (int n = 0; n < 20; ++n) {
      time += 1ms;
      virtual_time += 750us;
      if (is_paced) ledger->paced_wakes.add(1);
      ledger->stamp(point, time, virtual_time, ++visits);
    }
    meter.poll(time);
    return meter.read(0, closes);
  }

  std::unique_ptr<protocol::Ledger> ledger = std::make_unique<protocol::Ledger>();
  protocol::Point& point = *ledger->points.find_or_add("op", false);
  Meter meter{*ledger};
  Instant time{1s}, virtual_time{1s};
  std::uint64_t visits = 0;
};

TEST_F(Metered, AWindowRunsFromVisitToVisitOnTheVirtualClock) {
  const Reading reading = *slice(false);
  EXPECT_EQ(reading.visits, 10);
  EXPECT_EQ(reading.virtual_time, 7500us);
  EXPECT_TRUE(meter.is_live(0, time));
  EXPECT_FALSE(meter.is_live(0, time + 1s));
}

TEST_F(Metered, VisitsThatFollowARealTimeScheduleAreMarkedAndLeftAsMeasured) {
  EXPECT_FALSE(slice(true).value().is_paced);
  const Reading reading = slice(true).value();
  EXPECT_TRUE(reading.is_paced);
  EXPECT_EQ(reading.virtual_time, 7500us);
}

Duration lead_in_of(const Tempo& tempo) { return tempo.length(1s, {.interval = 1ms}).lead_in; }

TEST(Tempo, LengthensLeadInsOnlyWhileBaselinesDriftOneWay) {
  Tempo noisy(true), draining(true);
  for (int n = 0; n < 5; ++n) {
    noisy.saw_baseline({.cost = 100, .drift = n % 2 == 0 ? 0.2 : -0.2}, 0);
    draining.saw_baseline({.cost = 100, .drift = 0.2 + 0.01 * n}, 0);
  }
  EXPECT_EQ(lead_in_of(noisy), lead_in_of(Tempo(true)));
  EXPECT_EQ(lead_in_of(draining), 2 * lead_in_of(noisy));
}

TEST(Tempo, TellsAQueueThatASpeedupFilledFromAPhase) {
  Tempo queue(true), phase(true);
  for (int n = 0; n < 6; ++n) {
    const double stopped_before = n % 2 * 0.7;
    queue.saw_baseline({.cost = n % 2 == 0 ? 100.0 : 60.0}, stopped_before);
    phase.saw_baseline({.cost = n < 3 ? 100.0 : 60.0}, stopped_before);
  }
  EXPECT_EQ(lead_in_of(queue), 2 * lead_in_of(Tempo(true)));
  EXPECT_EQ(lead_in_of(phase), lead_in_of(Tempo(true)));
}

TEST(Place, IsALineOnlyIfANumberFollowsTheLastColon) {
  EXPECT_EQ(Place::parse("a:b/c.cpp:12").line, (symbols::SourceLine{"a:b/c.cpp", 12}));
  EXPECT_FALSE(Place::parse("ns::parse").line);
  EXPECT_FALSE(Place::parse("c.cpp:12x").line);
}

}  // namespace
}  // namespace causal::run
