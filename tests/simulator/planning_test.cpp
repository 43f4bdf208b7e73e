// What the planner and the stopping rule do with a run's time.
#include "run/recorder.h"
#include "simulator/score.h"

namespace causal::testing {
namespace {

std::vector<profile::Experiment> slices_of(const Model& model, const Trial& trial, unsigned seed = 1) {
  const run::Options options{
      .fixed = std::vector<run::Place>(trial.fixed.size()), .speedups = trial.speedups, .time_limit = trial.time};
  Simulator simulator(model, seed, trial.fixed);
  profile::Writer nowhere("/dev/null", profile::Format::kJsonLines);
  run::Recorder recorder(simulator, options, nowhere, seed);
  std::vector<profile::Experiment> slices;
  recorder.on_slice = [&](const profile::Experiment& slice) { slices.push_back(slice); };
  recorder.record_blocks();
  return slices;
}

std::map<std::string, int> experiments_by_line(const std::vector<profile::Experiment>& slices) {
  std::map<std::string, int> counts;
  for (const profile::Experiment& slice : slices) counts[slice.selected.location] += slice.speedup > 0 ? 1 : 0;
  return counts;
}

// Lines 3 and 4 are the hottest, and gain nothing.
Model mixed(double jitter) {
  return {.threads = {{work(0, 60us), work(1, 450us), work(2, 250us), work(kNoLine, 240us), visit()},
                      {work(3, 1ms)},
                      {work(4, 1ms)}},
          .cores = 3,
          .jitter = jitter};
}

TEST(Blocks, HoldOneBaselineAndTwoExperimentsInEveryOrder) {
  std::map<std::uint32_t, std::vector<double>> blocks;
  for (const profile::Experiment& slice : slices_of(mixed(0.05), {30s, {1}, {0, 0.3, 0.7}}))
    blocks[slice.block].push_back(slice.speedup);
  blocks.erase(std::prev(blocks.end()));
  std::map<std::vector<double>, int> orders;
  for (const auto& [block, speedups] : blocks) ++orders[speedups];
  EXPECT_EQ(orders.size(), 6);
  for (const auto& [speedups, count] : orders) {
    EXPECT_TRUE(std::ranges::is_permutation(speedups, std::vector{0.0, 0.3, 0.7}));
    EXPECT_GT(count, std::ssize(blocks) / 12);
  }
}

TEST(Planner, FavoursTheLeaderButKeepsAChanceForEveryLine) {
  const std::map<std::string, int> counts = experiments_by_line(slices_of(mixed(0.2), {20s}));
  ASSERT_EQ(counts.size(), 5);
  for (const auto& [line, count] : counts) {
    EXPECT_GT(count, 0);
    EXPECT_LE(count, counts.at("app.cpp:1"));
  }
}

TEST(Planner, ALineThatGainsAFewPercentIsFoundBesideLargerOnesOnANoisyMachine) {
  int found = 0;
  for (unsigned seed = 0; seed < 40; ++seed)
    found += line_of(profile_of(mixed(0.5), {7s}, seed).points.at(0), 0)->verdict == analysis::Verdict::kGain ? 1 : 0;
  EXPECT_GE(found, 36);
}

TEST(Planner, LeavesALineWhosePhaseIsOver) {
  const Model model{
      .threads = {
          {{Step::Kind::kWork, 0, 1ms, 1, [](double seconds) { return seconds < 1; }}, work(1, 100us), visit()}}};
  std::vector<profile::Experiment> slices = slices_of(model, {3s});
  std::erase_if(slices, [](const profile::Experiment& slice) { return slice.start < 1300ms; });
  EXPECT_EQ(experiments_by_line(slices).size(), 1);
}

TEST(Planner, GivesFixedTargetsEqualTurnsAtTheGivenSpeedups) {
  std::map<std::pair<std::string, double>, int> counts;
  for (const profile::Experiment& slice : slices_of(mixed(0.05), {5s, {0, 3}, {0, 0.3, 0.7}})) {
    if (slice.speedup > 0 && slice.block <= 20) ++counts[{slice.selected.location, slice.speedup}];
  }
  EXPECT_EQ(counts.size(), 4);
  for (const auto& [dose, count] : counts) EXPECT_EQ(count, 10);
}

TEST(UntilSure, StopsWithAnIntervalThatIsNarrowAndHolds) {
  Score leader;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const analysis::Report report = profile_of(mixed(0.3), {.time = 100s, .precision = 0.02}, seed);
    EXPECT_LT(report.runs.at(0).duration, 50s);
    const analysis::Finding& best = report.points.at(0).targets.at(0);
    leader.add(best.best_gain, 0.45 * best.best_speedup);
  }
  EXPECT_LT(leader.reach(), 0.02);
  EXPECT_GE(leader.coverage(), 0.9);
}

TEST(UntilSure, WaitsForEveryPoint) {
  const Model model{
      .threads = {{work(0, 300us), work(kNoLine, 700us), visit(0)}, {work(1, 9ms), work(kNoLine, 11ms), visit(1)}},
      .jitter = 0.2};
  const analysis::Report report = profile_of(model, {.time = 300s, .precision = 0.02}, 1);
  EXPECT_LT(report.runs.at(0).duration, 300s);
  ASSERT_EQ(report.points.size(), 2);
  for (const analysis::PointReport& point : report.points) {
    const analysis::Interval interval = point.targets.at(0).noise.value();
    EXPECT_LE(interval.high - interval.low, 0.042) << point.point.name;
  }
}

}  // namespace
}  // namespace causal::testing
