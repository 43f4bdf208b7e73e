// Budgets, and load that comes from outside the profile.
#include "run/recorder.h"
#include "simulator/score.h"

namespace causal::testing {
namespace {

// A request takes 300 us on line 0 and 100 us on line 1. The last thread stands for the clients.
Model server(const Steps& clients, int in_flight) {
  return {.threads = {{take(0), work(0, 300us), work(1, 100us), visit(), give(1)}, clients},
          .semaphores = {{0, in_flight}},
          .lingering = 0.02,
          .outside_thread = 1};
}

Model closed_loop() { return server({take(1), give(0)}, 8); }

// The share of its visits that the model loses in its worst ten seconds.
double worst_loss(Model model, double budget) {
  model.lingering = 0;
  const double plain = static_cast<double>(Simulator(model, 0).visits_in(10s).size());
  Simulator simulator(model, 1);
  const run::Options options{.time_limit = 60s, .budget = budget};
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  run::Recorder recorder(simulator, options, nowhere, 1);
  std::map<Instant, double> counts;
  recorder.on_poll = [&] { counts[simulator.now()] = static_cast<double>(simulator.meter().visits()); };
  recorder.record_blocks();
  double worst = 0;
  for (const auto& [time, visits] : counts) {
    if (const auto later = counts.lower_bound(time + 10s); later != counts.end())
      worst = std::max(worst, 1 - (later->second - visits) / plain * ratio(10s, later->first - time));
  }
  return worst;
}

TEST(Budget, HoldsOverAnyTenSecondsAndIsNotLeftUnused) {
  const Model barrier_pair{.threads = {{work(0, 4ms), barrier(0), visit()}, {work(1, 2400us), barrier(0)}}};
  const Model slow_point{.threads = {{work(0, 60ms), work(1, 40ms), visit()}}};
  for (const double budget : {0.02, 0.05, 0.2}) {
    for (const Model& model : {closed_loop(), barrier_pair}) {
      const double worst = worst_loss(model, budget);
      EXPECT_LT(worst, budget);
      EXPECT_GT(worst, budget / 3);
    }
    EXPECT_LT(worst_loss(slow_point, budget), budget + 0.01);  // One visit is 1% of ten seconds.
  }
}

TEST(OutsideLoad, ThatFollowsTheServerGivesTrueGainsWithinABudget) {
  Score gains;
  for (unsigned seed = 0; seed < 10; ++seed) {
    const analysis::PointReport point = profile_of(closed_loop(), {.time = 30s, .budget = 0.05}, seed).points.at(0);
    EXPECT_EQ(point.targets.at(0).verdict, analysis::Verdict::kGain);
    gains.add(line_of(point, 0)->best_gain, 0.75);
    gains.add(line_of(point, 1)->best_gain, 0.25);
    EXPECT_FALSE(point.processor_time);
    EXPECT_FALSE(point.phase);
    EXPECT_NEAR(point.budget.value().lost, 0.04, 0.01);
  }
  EXPECT_LT(gains.rms_error(), 0.03);
}

TEST(OutsideLoad, AtAFixedRateIsPromisedNoThroughputAndToldItsProcessorTime) {
  const Model model = server({sleep(1ms), give(0)}, 0);
  for (const Trial& trial : {Trial{.time = 30s, .budget = 0.05}, Trial{10s, {0}, {0.5}}}) {
    const analysis::PointReport point = profile_of(model, trial, 1).points.at(0);
    for (const analysis::Finding& finding : point.targets) EXPECT_NE(finding.verdict, analysis::Verdict::kGain);
    EXPECT_EQ(point.doubts.at(0).id, "fixed-rate");
    EXPECT_NEAR(point.processor_time.value().per_visit, 400e3, 20e3);
    EXPECT_NEAR(point.processor_time->targets.at(0).per_visit, 300e3, 20e3);
  }
}

}  // namespace
}  // namespace causal::testing
