#include <gtest/gtest.h>

#include <random>

#include "bench/command_text.h"
#include "bench/gate.h"
#include "bench/stopping_rule.h"
#include "cli/error.h"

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
    while (!rule.is_enough(a.size(), 0, margin)) machine.run_round(1, a, b);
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

TEST(Gate, ItTripsOnlyOnASureSlowdownPastTheLimit) {
  const auto judge = [](const Series& times, double percent) {
    return judge_slowdown(
        {{{"old", {}, {{kWallTime, Unit::kSeconds, {1, 1, 1}}}}, {"new", {}, {{kWallTime, Unit::kSeconds, times}}}}},
        percent);
  };
  EXPECT_EQ(judge({1.1, 1.101, 1.099}, 5).failures.size(), 1U);
  EXPECT_TRUE(judge({1.1, 1.101, 1.099}, 20).failures.empty());
  EXPECT_TRUE(judge({1.1, 1.101, 1.099}, 20).doubts.empty());
  EXPECT_TRUE(judge({0.7, 2, 1.1}, 5).failures.empty());
  EXPECT_EQ(judge({0.7, 2, 1.1}, 5).doubts.size(), 1U);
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
  EXPECT_FALSE(split.needs_shell);
  for (const char* text : {"a | b", "A=1 b", "a *.c", "a \"$B\"", "a ~/b", "a\nb", "a >b", "a # b"}) {
    EXPECT_TRUE(split_command(text).needs_shell) << text;
  }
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
