#include "analysis/analyse.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "analysis/before.h"
#include "profile/reader.h"

namespace causal::analysis {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Report analysed(const std::string& text, const Question& question = {}) {
  std::istringstream stream(text);
  profile::Reader reader;
  reader.read(stream, "test");
  return analyse(std::move(reader).finish(), question);
}

// A slice of ten visits that each cost `cost` microseconds. With no `fields`, it is Coz's.
std::string slice(const std::string& target, double speedup, double cost, const std::string& fields = "") {
  return fmt::format("experiment\tselected={}\tspeedup={}\tduration={:.0f}\t{}\nthroughput-point\tname=op\tdelta=10\n",
                     target, speedup, cost * 1e4, fields);
}

// A little noise that repeats.
double jitter(int index) { return 1 + 0.004 * (index * 7 % 5 - 2); }

std::string curve_of(const std::string& target, double slope, const std::string& fields = "") {
  std::string text;
  for (int i = 0; i < 20; ++i) {
    const double speedup = i % 2 == 0 ? 0 : (i + 1) / 20.0;
    text += slice(target, speedup, 1000 * (1 - slope * speedup) * jitter(i), fields);
  }
  return text;
}

std::vector<std::string> ranking(const PointReport& point) {
  std::vector<std::string> locations;
  locations.reserve(point.targets.size());
  for (const Finding& finding : point.targets) locations.push_back(finding.target.location);
  return locations;
}

TEST(Analysis, OneLuckyExperimentDoesNotComeFirst) {
  const Report report = analysed(slice("a.c:1", 0, 1000) + slice("a.c:1", 0.9, 150) + curve_of("a.c:2", 0.1));
  ASSERT_THAT(ranking(report.points.at(0)), ElementsAre("a.c:2", "a.c:1"));
  const Finding& lucky = report.points[0].targets[1];
  EXPECT_EQ(lucky.verdict, Verdict::kNotEnoughData);
  EXPECT_FALSE(lucky.slope.interval);
  EXPECT_NEAR(report.points[0].targets[0].slope.value, 0.1, 0.01);
}

// The line runs for a tenth of the time, and its experiments say that it gains four tenths.
TEST(Analysis, ThroughputGainsNoMoreThanIsTakenOutOfItsTarget) {
  std::string text = "startup\ttime=1\tversion=1\trun=r\n";
  for (int i = 0; i < 20; ++i)
    text += slice("a.c:1", i % 2, (i % 2 == 0 ? 1000 : 600) * jitter(i), "selected_time=1000000\trun=r");
  text += "samples\trun=r\tlocation=a.c:1\tcount=2000\ttime=20000000\tbaseline_time=10000000\n";
  text += "runtime\trun=r\ttime=200000000\tbaselines=100000000\tpoints=op\n";
  const Finding finding = analysed(text).points.at(0).targets.at(0);
  EXPECT_NEAR(finding.curve.back().gain.value, 0.4, 0.01);
  EXPECT_NEAR(finding.best_gain.value, 0.11, 0.01);
  EXPECT_NEAR(finding.best_gain.interval.value().low, 0.1, 0.005);
  EXPECT_GT(finding.best_gain.interval.value().high, 0.4);
}

TEST(Analysis, ACurveThatRisesAndFallsRanksByItsPeak) {
  std::string text;
  for (int i = 0; i < 8; ++i) {
    text += slice("a.c:1", 0, 1000 * jitter(i)) + slice("a.c:1", 0.3, 800 * jitter(i + 1)) +
            slice("a.c:1", 0.9, 1100 * jitter(i + 2));
  }
  const Finding finding = analysed(text).points.at(0).targets.at(0);
  EXPECT_EQ(finding.verdict, Verdict::kGain);
  EXPECT_EQ(finding.best_speedup, 0.3);
  EXPECT_NEAR(finding.best_gain.value, 0.2, 0.01);
}

TEST(Analysis, ASpeedupWhoseOnlyExperimentStalledIsLeftOut) {
  const Finding finding = analysed(curve_of("a.c:1", 0.5) + slice("a.c:1", 0.55, 4000)).points.at(0).targets.at(0);
  EXPECT_NEAR(finding.slope.value, 0.5, 0.01);
  ASSERT_EQ(finding.curve.size(), 11);
  EXPECT_EQ(finding.curve[6].speedup, 0.6);
}

TEST(Analysis, ARareSlowPathOnTheTargetIsNoStall) {
  for (const bool timed_in_baselines : {true, false}) {
    std::string text;
    for (int i = 0; i < 400; ++i) {
      const double speedup = i % 2 == 0 ? 0 : 0.5;
      const int slow = i % 40 < 2 ? 3000 : 0;
      const int timed = speedup > 0 || timed_in_baselines ? slow : 0;
      text += slice("a.c:1", speedup, 1000 * jitter(i) + slow * (1 - speedup),
                    fmt::format("run=r\tselected-time={}\tselected-samples={}", timed * 10'000, timed / 100));
    }
    EXPECT_NEAR(analysed(text).points.at(0).targets.at(0).curve.at(1).gain.value, 0.5 * 150 / 1150, 0.01);
  }
}

// Of 200 slices of each sort, `stalls` take `length` microseconds more for each visit, on another line.
Report with_stalls(int stalls, double length) {
  std::string text;
  for (int i = 0; i < 400; ++i) {
    const double stall = i / 2 % (200 / stalls) == 7 ? length : 0;
    text += slice("a.c:1", i % 2 * 0.5, 1000 * jitter(i) - i % 2 * 300 + stall, "run=r");
  }
  return analysed(text);
}

double gain_of(const Report& report) { return report.points.at(0).targets.at(0).curve.at(1).gain.value; }

TEST(Analysis, AFewStallsAreLeftOutAndNoted) {
  const Report report = with_stalls(4, 4000);
  EXPECT_NEAR(gain_of(report), 0.3, 0.003);
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("Rare stalls took 9%")));
}

TEST(Analysis, StallsThatKeepComingAreThePrograms) {
  const Report report = with_stalls(8, 2000);
  EXPECT_NEAR(gain_of(report), 300.0 / 1080, 0.003);
  EXPECT_THAT(report.notes, ElementsAre());
}

TEST(Analysis, AFewStallsThatTakeMuchOfTheTimeAreThePrograms) {
  EXPECT_NEAR(gain_of(with_stalls(4, 50'000)), 0.15, 0.02);
}

TEST(Analysis, CozLinesThatRunInPartOfTheRunAreScaledDown) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += slice("a.c:1", i % 2 * 0.5, 1000 * (1 - i % 2 * 0.5), "selected-samples=10");
  text += "runtime\ttime=4000000000\nsamples\tlocation=a.c:1\tcount=1500\n";
  text += "runtime\ttime=8000000000\nsamples\tlocation=a.c:1\tcount=2000\n";
  EXPECT_NEAR(analysed(text).points.at(0).targets.at(0).slope.value, 0.25, 0.005);
}

TEST(Analysis, TheSlicesInWhichCozSawNoWorkDoneAreNoBaselines) {
  std::string text;
  for (int run = 0; run < 20; ++run) {
    text += fmt::format("startup\ttime={}000000000\n", run + 1);
    for (int i = 0; i < 20; ++i) text += slice("a.c:1", i % 2 * 0.5, 1000 * jitter(i) - i % 2 * 100);
    text += "experiment\tselected=a.c:2\tspeedup=0\tduration=8000000000\nthroughput-point\tname=op\tdelta=0\n";
  }
  EXPECT_NEAR(gain_of(analysed(text)), 0.1, 0.01);
}

TEST(Analysis, WorkThatKeepsStepWithARealTimeScheduleIsJudgedByRealTime) {
  std::string text;
  for (int i = 0; i < 20; ++i) {
    text += fmt::format(
        "experiment\tselected=a.c:1\tspeedup={0}\tduration={1}\trun=r\n"
        "throughput-point\tname=op\tvisits=10\tspan={1}\tpaced-span=1000000\tdelta=10\n",
        i % 2 * 0.5, 1'000'000 - i % 2 * 400'000);
  }
  EXPECT_NEAR(analysed(text).points.at(0).targets.at(0).best_gain.value, 0, 1e-6);
}

TEST(Analysis, CozLatencyFollowsLittlesLawAndLowerIsAGain) {
  std::string text;
  for (int i = 0; i < 10; ++i) {
    text += fmt::format(
        "experiment\tselected=a.c:1\tspeedup={}\tduration=1000000\n"
        "latency-point\tname=op\tarrivals=100\tdepartures=100\tdifference={}\n",
        i % 2 * 0.5, 10 - i % 2 * 3);
  }
  const PointReport point = analysed(text).points.at(0);
  EXPECT_EQ(point.baseline, 100'000);
  EXPECT_NEAR(point.targets.at(0).curve.at(1).gain.value, 0.3, 1e-9);
}

TEST(Analysis, ASpeedupOfTheTailAloneMovesOnlyTheHighPercentiles) {
  std::string text;
  for (int i = 0; i < 20; ++i) {
    const int tail = i % 2 == 0 ? 9000 : 4500;
    text += fmt::format(
        "experiment\tselected=a.c:1\tspeedup={}\tduration={}\trun=r\nlatency-point\tname=op\tarrivals=100\t"
        "departures=100\ttotal={}\thistogram=1000,97,{},3\tdifference=0\n",
        i % 2 * 0.5, 97'000 + 3 * tail, 97'000 + 3 * tail, tail);
  }
  const Finding finding = analysed(text).points.at(0).targets.at(0);
  EXPECT_NEAR(finding.curve.at(1).gain.value, 13.5 / 124, 1e-6);
  const auto [p50, p95, p99] = finding.percentiles.value();
  EXPECT_NEAR(p50.at(1).gain.value, 0, 1e-6);
  EXPECT_NEAR(p95.at(1).gain.value, 0, 1e-6);
  EXPECT_NEAR(p99.at(1).gain.value, 0.5, 1e-6);
  EXPECT_TRUE(p99[1].gain.interval);
}

TEST(Analysis, WholeRunsAreComparedWithTheRunsNearestInTime) {
  std::string text;
  for (const int i : {4, 5, 6, 7, 8, 0, 1, 2, 3}) {
    text += fmt::format("startup\ttime={}000000000\trun=r{}\n", 1'700'000'000 + i, i);
    text += slice("a.c:1", i % 2 * 0.5, (1000 + 50 * i) * (1 - i % 2 * 0.2), fmt::format("run=r{}", i));
  }
  const Finding finding = analysed(text).points.at(0).targets.at(0);
  EXPECT_NEAR(finding.curve.at(1).gain.value, 0.2, 0.002);
  EXPECT_EQ(finding.verdict, Verdict::kGain);
}

TEST(Analysis, AFixedSpeedupIsComparedWithAnotherRunsBaselinesAndSaysSo) {
  std::string text;
  for (int i = 0; i < 10; ++i) text += slice("a.c:1", 0, 1000 * jitter(i), "run=a");
  EXPECT_THAT(analysed(text).notes, Contains(HasSubstr("Only baselines")));
  std::string sped;
  for (int i = 0; i < 10; ++i) sped += slice("a.c:1", 0.5, 700 * jitter(i), "run=b");
  EXPECT_THAT(analysed(sped).notes, Contains(HasSubstr("has no baseline")));
  const Report report = analysed(text + sped);
  EXPECT_NEAR(report.points.at(0).targets.at(0).curve.at(1).gain.value, 0.3, 0.002);
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("drift between runs")));
}

TEST(Analysis, HostsArePooledOrSplit) {
  const std::string text = "startup\ttime=1\trun=a\thost=one\n" + curve_of("a.c:1", 0.2, "run=a") +
                           "startup\ttime=1\trun=b\thost=two\n" + curve_of("a.c:1", 0.26, "run=b");
  EXPECT_NEAR(analysed(text).points.at(0).targets.at(0).slope.value, 0.23, 0.01);
  const Report split = analysed(text, {.split_hosts = true});
  ASSERT_EQ(split.points.size(), 2);
  EXPECT_EQ(split.points[1].host, "two");
  EXPECT_NEAR(split.points[1].targets.at(0).slope.value, 0.26, 0.01);
}

TEST(Analysis, FunctionsAreNeverSumsOfLines) {
  const std::string lines = curve_of("a.c:1", 0.2, "run=a\tfunction=f");
  const Question functions{.by = profile::TargetKind::kFunction};
  const Report none = analysed(lines, functions);
  EXPECT_TRUE(none.points.at(0).targets.empty());
  EXPECT_THAT(none.notes, ElementsAre(HasSubstr("causal run --by function")));
  const Report some = analysed(lines + curve_of("a.c:1", 0.5, "run=b\tkind=function"), functions);
  EXPECT_NEAR(some.points.at(0).targets.at(0).slope.value, 0.5, 0.01);
}

TEST(Analysis, ThePointWithMostDataComesFirst) {
  const Report report =
      analysed("experiment\tselected=a.c:1\tspeedup=0\tduration=5\nthroughput-point\tname=rare\tdelta=900\n" +
               curve_of("a.c:1", 0.2));
  EXPECT_EQ(report.points.at(0).point.name, "op");
}

TEST(Analysis, AnEmptyReportSaysWhy) {
  EXPECT_THAT(analysed(slice("a.c:1", 0.5, 10)).notes, ElementsAre(HasSubstr("--runs")));
  EXPECT_THAT(analysed("").notes, ElementsAre(HasSubstr("is empty")));
  EXPECT_THAT(analysed("startup\ttime=1\n").notes, ElementsAre(HasSubstr("-g")));
  EXPECT_THAT(analysed("samples\tlocation=a.c:1\tcount=5\n").notes, ElementsAre(HasSubstr("No experiment finished")));
  EXPECT_THAT(analysed("experiment\tselected=a.c:1\tspeedup=0\tduration=5\n").notes,
              ElementsAre(HasSubstr("No progress point")));
}

TEST(Analysis, StoredNotesAreShownOnceWithTheRunsThatTheyConcern) {
  const std::string note = "\ttime=0\tnote=x\tcause=samples were lost\tremedy=Try again.\n";
  const Report report = analysed(curve_of("a.c:1", 0.2, "run=a") + "runtime\trun=b" + note + "runtime\trun=c" + note);
  EXPECT_THAT(report.notes, ElementsAre("Samples were lost (in 2 of 3 runs). Try again."));
}

std::string described(const std::string& location, double slope, const std::string& function, const std::string& text) {
  return curve_of(location, slope, "run=a") +
         fmt::format("samples\trun=a\tlocation={}\tcount=1\ttime=1\tfunction={}\ttext={}\n", location, function, text);
}

TEST(Before, FindsLinesThatMovedOrWereEditedInAnotherCheckout) {
  const Report earlier =
      analysed(described("/old/src/a.c:10", 0.5, "f", "slow();") + described("/old/src/a.c:11", 0.4, "f", "x++;") +
               described("/old/src/a.c:13", 0.3, "g", "x++;") + described("/old/src/a.c:30", 0.2, "h", "gone();"));
  Report now =
      analysed(described("/new/src/a.c:13", 0.1, "f", "quick();") + described("/new/src/a.c:14", 0.4, "f", "x++;") +
               described("/new/src/a.c:20", 0.3, "g", "x++;") + described("/new/src/a.c:37", 0.2, "k", "fresh();"));
  attach_before(now, earlier);
  std::vector<std::string> was;
  for (const RankedTarget& target : now.points.at(0).targets)
    was.push_back(target.before ? target.before->target.location : "");
  EXPECT_THAT(was, ElementsAre("/old/src/a.c:11", "/old/src/a.c:13", "", "/old/src/a.c:10"));
  ASSERT_EQ(now.points[0].before.value().gone.size(), 1);
  EXPECT_EQ(now.points[0].before.value().gone[0].target.location, "/old/src/a.c:30");
}

TEST(Before, MatchesCozLinesByLocation) {
  Report now = analysed(curve_of("a.c:1", 0.1));
  attach_before(now, analysed(curve_of("a.c:1", 0.4)));
  EXPECT_NEAR(now.points.at(0).targets.at(0).before.value().slope.value, 0.4, 0.01);
}

}  // namespace
}  // namespace causal::analysis
