#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "tools/bench/command_text.h"
#include "tools/bench/gate.h"
#include "tools/bench/stopping_rule.h"

namespace causal::bench {
namespace {

using cli::Words;
using Series = std::vector<double>;

// Skewed noise on a drifting machine, with a rare run that takes much longer.
class Machine {
 public:
  void run_round(double ratio, Series& a, Series& b) {
    drift_ = 0.95 * drift_ + 0.01 * normal_(random_);
    a.push_back(run());
    b.push_back(ratio * run());
  }

 private:
  double run() { return std::exp(drift_ + 0.05 * normal_(random_)) * (random_() % 100 == 0 ? 2 : 1); }

  std::mt19937 random_{7};
  std::normal_distribution<double> normal_;
  double drift_ = 0;
};

TEST(Comparison, TheIntervalHoldsTheTrueRatioNineteenTimesInTwenty) {
  Machine machine;
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Series a, b;
    for (int round = 0; round < 12; ++round) machine.run_round(1.3, a, b);
    const Interval interval = compare(b, a, Order::kInterleaved).interval.value_or(Interval{});
    held += interval.low <= 1.3 && 1.3 <= interval.high ? 1 : 0;
  }
  EXPECT_NEAR(held, 1900, 35);
}

TEST(Comparison, RunningToAPrecisionDoesNotInventDifferences) {
  Machine machine;
  int alarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Series a, b;
    StoppingRule rule({.least_seconds = 0, .precision = 0.04});
    const auto margin = [&] {
      const Interval interval = compare(b, a, Order::kInterleaved).interval.value_or(Interval{0, 9});
      return (interval.high - interval.low) / 2;
    };
    while (!rule.is_enough(a.size(), 0, margin, [] { return true; })) machine.run_round(1, a, b);
    EXPECT_LE(margin(), 0.04);
    alarms += compare(b, a, Order::kInterleaved).direction != Direction::kNotDistinguishable ? 1 : 0;
  }
  EXPECT_LE(alarms, 64);  // 50, and two standard deviations of the simulation.
}

TEST(Comparison, PairingSeesThroughDriftThatHidesADifferenceInSeries) {
  const Series a{1, 2, 3, 4, 5}, b{1.2, 2.21, 3.19, 4.2, 5.2};
  EXPECT_EQ(compare(b, a, Order::kInterleaved).direction, Direction::kHigher);
  EXPECT_EQ(compare(a, b, Order::kInterleaved).direction, Direction::kLower);
  EXPECT_EQ(compare(b, a, Order::kSeries).direction, Direction::kNotDistinguishable);
}

TEST(Comparison, OneRunOrABaselineOfZeroGivesNoInterval) {
  EXPECT_FALSE(compare(Series{2}, Series{1}, Order::kInterleaved).interval);
  EXPECT_EQ(compare(Series{2}, Series{1}, Order::kInterleaved).direction, Direction::kNotDistinguishable);
  const Comparison from_zero = compare(Series{5, 5}, Series{0, 0}, Order::kInterleaved);
  EXPECT_FALSE(from_zero.ratio);
  EXPECT_EQ(from_zero.direction, Direction::kHigher);
}

TEST(Summary, AColdFirstRunIsAnOutlier) {
  const Summary summary = summarise(Series{9, 1.0, 1.1, 0.9, 1.0, 1.2});
  EXPECT_DOUBLE_EQ(summary.median, 1.05);
  EXPECT_EQ(summary.outliers, 1U);
  EXPECT_TRUE(summary.first_is_high_outlier);
}

Results timed(const Series& baseline, const Series& times) {
  return {{{"old", {}, {{kWallTime, Unit::kSeconds, baseline}}}, {"new", {}, {{kWallTime, Unit::kSeconds, times}}}}};
}

TEST(Gate, ItPassesOnlyWhatIsShownToBeWithinTheLimit) {
  const auto outcome = [](const Series& times, double percent) {
    const GateVerdict gate = judge(timed({1, 1, 1}, times), {{kWallTime, percent}});
    return std::string(!gate.failures.empty() ? "fail" : gate.undecided.empty() ? "pass" : "undecided");
  };
  EXPECT_EQ(outcome({1.1, 1.101, 1.099}, 5), "fail");
  EXPECT_EQ(outcome({1.1, 1.101, 1.099}, 20), "pass");
  EXPECT_EQ(outcome({0.7, 4, 1.3}, 5), "undecided");
}

TEST(Gate, MeasuringOnSettlesItBothWays) {
  Machine machine;
  for (const double ratio : {1.0, 1.2}) {
    int passes = 0;
    for (int trial = 0; trial < 200; ++trial) {
      Series a, b;
      StoppingRule rule({.most_runs = 2000, .least_seconds = 0});
      const auto gate = [&] { return judge(timed(a, b), {{kWallTime, 10}}); };
      while (!rule.is_enough(a.size(), 0, {}, [&] { return !gate().awaits_more_runs(); }))
        machine.run_round(ratio, a, b);
      EXPECT_TRUE(gate().undecided.empty());
      passes += gate().failures.empty() ? 1 : 0;
    }
    EXPECT_NEAR(passes, ratio == 1 ? 200 : 0, 2);
  }
}

TEST(Comparison, TurnsDoNotInventDifferencesFromDriftOrFromASetUpsLuck) {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  int alarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Results results = timed({}, {});
    results.order = Order::kTurns;
    double drift = 0;
    for (int round = 0; round < 6; ++round) {
      const std::size_t first = random() % 2;
      for (const std::size_t index : {first, 1 - first}) {
        Series& times = results.commands[index].metrics[0].values;
        const double luck = 0.02 * normal(random);
        for (int run = 0; run < 20; ++run) {
          drift += 0.001 + 0.005 * normal(random);
          times.push_back(std::exp(drift + luck + 0.02 * normal(random)));
        }
        results.commands[index].turn_ends.push_back(times.size());
      }
    }
    const Comparison comparison = results.comparison(results.commands[1], kWallTime).value_or(Comparison{});
    ASSERT_TRUE(comparison.interval);
    alarms += comparison.direction != Direction::kNotDistinguishable ? 1 : 0;
  }
  EXPECT_NEAR(alarms, 50, 20);
}

TEST(Results, AMetricThatOneRunLacksIsUnavailable) {
  Result result{.exit_codes = {0}};
  result.record("cycles", Unit::kCount, 5);
  result.exit_codes.push_back(0);
  const Metric& metric = result.record("cycles", Unit::kCount, std::nullopt, "never scheduled");
  EXPECT_TRUE(metric.values.empty());
  EXPECT_EQ(metric.reason, "never scheduled");
}

TEST(CommandText, WordsAreSplitAsAShellWould) {
  const SplitCommand split = split_command(R"(a 'b $c' "d\"\e" f\ g '' --x=1)");
  EXPECT_EQ(split.words, (Words{"a", "b $c", "d\"\\e", "f g", "", "--x=1"}));
  EXPECT_TRUE(split_command("a 'b").open_quote);
}

TEST(CommandText, AValueIsNeverSubstitutedInItsTurn) {
  EXPECT_EQ(substitute("{a} {{b}} {c} {", {{"a", "{b}"}, {"b", "1"}}), "{b} {1} {c} {");
}

TEST(CommandText, ListsKeepEscapedCommasAndEmptyValues) {
  EXPECT_EQ(list_values(R"(a\,b,,c\\)"), (Words{"a,b", "", "c\\"}));
}

TEST(CommandText, AScanStepsInExactDecimals) {
  EXPECT_EQ(scan_values("-0.1", "0.25", "0.1"), (Words{"-0.1", "0.0", "0.1", "0.2"}));
  EXPECT_EQ(scan_values("1", "3", std::nullopt), (Words{"1", "2", "3"}));
  EXPECT_THROW(scan_values("1", "999999999", std::nullopt), Error);
  EXPECT_THROW(scan_values("1", "2", "0"), Error);
  EXPECT_THROW(scan_values("1", "x", "1"), Error);
  EXPECT_THROW(scan_values("0.5", "2", std::nullopt), Error);
}

}  // namespace
}  // namespace causal::bench
