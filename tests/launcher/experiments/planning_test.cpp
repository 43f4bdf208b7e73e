#include <gtest/gtest.h>

#include <memory>

#include "experiments/meter.h"
#include "experiments/question.h"
#include "experiments/rate_learner.h"
#include "experiments/sampling_period.h"
#include "experiments/scheduler.h"
#include "experiments/tempo.h"

namespace causal::experiments {
namespace {

struct Line {
  double activity;
  double slope;
};

// A program whose lines gain in proportion to their speedup, measured with `spread` of noise.
std::vector<int> simulate(Scheduler& scheduler, const std::vector<Line>& lines, int experiments, unsigned seed,
                          double spread = 0.04) {
  std::mt19937 random(seed);
  std::normal_distribution noise(0.0, spread);
  std::vector<int> tried(lines.size());
  for (int n = 0; n < experiments; ++n) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (int hits = std::poisson_distribution(lines[i].activity * 30)(random); hits > 0; --hits)
        scheduler.sampled(static_cast<TargetId>(i), 500us);
    }
    scheduler.elapsed(15ms);
    const Choice choice = *scheduler.choose(0, nullptr);
    const auto index = static_cast<std::size_t>(choice.target);
    ++tried[index];
    scheduler.ran(choice, choice.speedup * lines[index].activity);
    scheduler.baseline_changed(0, noise(random));
    scheduler.measured(choice, {0, choice.speedup * lines[index].slope + noise(random), lines[index].activity});
  }
  return tried;
}

std::vector<Line> needle() {
  std::vector<Line> lines{{0.25, 0.25}, {0.7, 0}, {0.5, 0}, {0.3, 0}};
  lines.resize(18, {0.05, 0.05});
  return lines;
}

TEST(Scheduler, FindsTheWinnerAmongHotterLinesInThirtyExperiments) {
  int found = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Scheduler scheduler({}, seed);
    simulate(scheduler, needle(), 30, seed);
    found += scheduler.leader(0)->target == TargetId{0};
  }
  EXPECT_GE(found, 38);
}

TEST(Scheduler, DoesNotOverstateTheWinnerThatItChose) {
  double sum = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Scheduler scheduler({}, seed);
    simulate(scheduler, {{0.3, 0.2}, {0.3, 0.19}, {0.3, 0.1}, {0.6, 0}}, 100, seed);
    sum += scheduler.leader(0)->slope;
  }
  EXPECT_NEAR(sum / 40, 0.2, 0.01);
}

TEST(Scheduler, FavoursTheLeaderButKeepsAChanceForEveryLine) {
  Scheduler scheduler({}, 1);
  const std::vector<int> tried = simulate(scheduler, needle(), 1000, 1);
  EXPECT_EQ(std::max_element(tried.begin(), tried.end()), tried.begin());
  EXPECT_GT(*std::min_element(tried.begin(), tried.end()), 0);
  EXPECT_TRUE(scheduler.is_sure(0, 0.02, nullptr));
  EXPECT_FALSE(scheduler.is_sure(0, 0.001, nullptr));
}

TEST(Scheduler, ALineThatGainsAFewPercentGetsAVerdictBesideLargerOnesOnANoisyMachine) {
  int judged = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Scheduler scheduler({}, seed);
    judged += simulate(scheduler, {{0.06, 0.06}, {0.45, 0.4}, {0.25, 0.25}, {1, 0}, {1, 0}}, 300, seed, 0.12)[0] >= 8;
  }
  EXPECT_GE(judged, 36);
}

TEST(Scheduler, LeavesALineWhosePhaseIsOver) {
  Scheduler scheduler({}, 1);
  simulate(scheduler, {{1, 1}, {1e-9, 0}}, 20, 1);
  scheduler.elapsed(1s);
  scheduler.elapsed(15ms);
  EXPECT_EQ(simulate(scheduler, {{1e-9, 0}, {1, 1}}, 20, 1), (std::vector{0, 20}));
}

TEST(Scheduler, GivesFixedTargetsEqualTurnsAtTheGivenSpeedups) {
  Scheduler scheduler({0, 0.3, 0.7}, 1);
  const std::set fixed{TargetId{2}, TargetId{5}};
  std::map<std::pair<TargetId, double>, int> counts;
  for (int n = 0; n < 40; ++n) {
    const Choice choice = *scheduler.choose(0, &fixed);
    ++counts[{choice.target, choice.speedup}];
  }
  EXPECT_EQ(counts.size(), 4);
  for (const auto& [choice, count] : counts) EXPECT_EQ(count, 10);
}

TEST(RateLearner, TellsARareSlowPathFromTheUsualRound) {
  Targets targets;
  const TargetId usual = targets.find_or_add({.location = "a:1"}), slow = targets.find_or_add({.location = "a:2"});
  const auto table = std::make_unique<delay::RateTable>();
  RateLearner learner(*table, targets);
  const delay::Site site = delay::site_of(1, 2);
  for (int age = 0; age < 128; ++age) learner.add({site, age * 4us, 500us}, targets.intern({age < 32 ? usual : slow}));
  learner.publish(delay::SliceId{5}, slow);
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
    RateLearner learner(*table, targets);
    const delay::Site site = delay::site_of(1, 2);
    for (int n = 0; n < 250; ++n)
      learner.add({site, length * n * 4ns + 8us, 500us}, targets.intern({n < 100 ? early : late}));
    learner.publish(delay::SliceId{5}, early);
    EXPECT_NEAR(ratio(table->find(site)->target_time(delay::SliceId{5}, 0us, length * 1us), length * 1us), 0.4, 0.01)
        << length;
  }
}

TEST(SamplingPeriod, KeepsSamplesUnderTwoPercentWithinItsBounds) {
  EXPECT_EQ(period_for(2us), kShortestPeriod);
  for (const Duration cost : {7us, 14us, 30us, 45us}) EXPECT_LT(ratio(cost, period_for(cost)), 0.02);
  EXPECT_EQ(period_for(1s), kLongestPeriod);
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

  std::unique_ptr<session::Ledger> ledger = std::make_unique<session::Ledger>();
  session::Point& point = *ledger->points.find_or_add("op", false);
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

TEST_F(Metered, VisitsThatFollowARealTimeScheduleGainNothing) {
  slice(true);
  EXPECT_EQ(slice(true)->virtual_time, 10ms);
}

TEST(Tempo, LengthensLeadInsOnlyWhileBaselinesDriftOneWay) {
  Tempo noisy(true), draining(true);
  for (int n = 0; n < 5; ++n) {
    noisy.accepts_baseline(0, 100, n % 2 == 0 ? 0.2 : -0.2);
    draining.accepts_baseline(0, 100, 0.2 + 0.01 * n);
  }
  EXPECT_EQ(noisy.length(1s, 1ms, 0ns).lead_in, Tempo(true).length(1s, 1ms, 0ns).lead_in);
  EXPECT_EQ(draining.length(1s, 1ms, 0ns).lead_in, 2 * noisy.length(1s, 1ms, 0ns).lead_in);
}

TEST(Tempo, MeasuresASuspiciouslyFastBaselineAgainAndTellsAQueueFromAPhase) {
  Tempo queue(true), phase(true);
  const Duration usual = queue.length(1s, 1ms, 0ns).lead_in;
  for (const double cost : {100, 60, 100, 60, 100}) EXPECT_EQ(queue.accepts_baseline(0, cost, 0), cost == 100);
  for (const double cost : {100, 60, 60, 60, 20, 20}) phase.accepts_baseline(0, cost, 0);
  EXPECT_EQ(queue.length(1s, 1ms, 0ns).lead_in, 2 * usual);
  EXPECT_EQ(phase.length(1s, 1ms, 0ns).lead_in, usual);
}

TEST(Place, IsALineOnlyIfANumberFollowsTheLastColon) {
  EXPECT_EQ(Place::parse("a:b/c.cpp:12").line, (symbols::SourceLine{"a:b/c.cpp", 12}));
  EXPECT_FALSE(Place::parse("ns::parse").line);
  EXPECT_FALSE(Place::parse("c.cpp:12x").line);
}

}  // namespace
}  // namespace causal::experiments
