#include <gmock/gmock.h>

#include <sstream>

#include "report/report.h"
#include "report/sparkline.h"

namespace causal::report {
namespace {

using analysis::Verdict;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

analysis::RankedTarget target(const std::string& location, const std::string& function, Verdict verdict, double gain,
                              double share = 0) {
  const analysis::Bounded bounded{gain, analysis::Interval{gain - 0.01, gain + 0.01}};
  return {{.target = {{profile::TargetKind::kLine, location, function}},
           .slope = bounded,
           .best_gain = bounded,
           .best_speedup = 1,
           .verdict = verdict,
           .sample_share = share,
           .curve = {{}, {1, bounded, 5}}}};
}

analysis::Report report_of(std::vector<analysis::RankedTarget> targets) {
  return {
      .points = {{.point = {"op"}, .visits = 10, .experiments = 5, .baseline = 1500, .targets = std::move(targets)}}};
}

TEST(Text, LongNamesAreCutToTheWidthAndKeepTheirLineNumbers) {
  const std::string name(200, 'n');
  const analysis::Report report = report_of(
      {target("/a/b.c:1", "f", Verdict::kGain, 0.5, 0.5), target(name + ".c:4321", name, Verdict::kContention, -0.25)});
  for (const int width : {80, 100}) {
    const std::string text = to_text(report, {.width = width});
    EXPECT_THAT(text, HasSubstr("nnn.c:4321  …nnn"));
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      EXPECT_LE(std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xc0) != 0x80; }), width) << line;
    }
  }
}

TEST(Text, WideCharactersKeepColumnsInLine) {
  const std::string text = to_text(
      report_of({target("a.c:1", "解析する関数", Verdict::kGain, 0.5), target("a.c:2", "f", Verdict::kGain, 0.4)}), {});
  EXPECT_THAT(text, HasSubstr("解析する関数  50.0%"));
  EXPECT_THAT(text, HasSubstr("f             40.0%"));
}

TEST(Text, FilesOfOneNameAreToldApart) {
  const std::string text = to_text(report_of({target("/p/net/src/mod.rs:1", "", Verdict::kGain, 0.5),
                                              target("/p/db/src/mod.rs:1", "", Verdict::kGain, 0.4),
                                              target("/p/src/main.rs:9", "", Verdict::kGain, 0.3)}),
                                   {});
  for (const char* shown : {" net/src/mod.rs:1", " db/src/mod.rs:1", " main.rs:9"}) EXPECT_THAT(text, HasSubstr(shown));
}

TEST(Text, NamesAndNotesStayText) {
  analysis::Report report = report_of({target("\033[2J.c:1", "f\n\033]0;x\a", Verdict::kGain, 0.5)});
  report.points[0].point.name = "\033[31m";
  report.notes = {"\033[1m"};
  EXPECT_THAT(to_text(report, {}), Not(HasSubstr("\033")));
  EXPECT_THAT(to_text(report, {.colour = true}), HasSubstr("\033[32mgain"));
}

TEST(Text, ContentionAndHotLinesThatGainNothingAreShownBeyondTheTop) {
  const std::string text = to_text(
      report_of({target("a.c:1", "", Verdict::kGain, 0.5), target("a.c:2", "", Verdict::kGain, 0.1),
                 target("a.c:3", "", Verdict::kNoGain, 0, 0.6), target("a.c:4", "", Verdict::kContention, -0.2)}),
      {.most_rows = 1});
  EXPECT_THAT(text, Not(HasSubstr("a.c:2")));
  for (const char* shown : {"3  a.c:3", "4  a.c:4", "and 1 more", "1.5 µs per visit"})
    EXPECT_THAT(text, HasSubstr(shown));
}

TEST(Text, ALongFunctionKeepsItsOwnName) {
  const std::string scope = std::string(90, 'n') + "::PosixWritableFile::";
  EXPECT_THAT(to_text(report_of({target("a.c:1", scope + "Append", Verdict::kGain, 0.5)}), {.width = 80}),
              HasSubstr("File::Append"));
}

TEST(Text, AGainThatIsNotKnownIsNotPrinted) {
  analysis::RankedTarget unknown = target("a.c:2", "", Verdict::kNotEnoughData, 0.597);
  unknown.best_gain.interval.reset();
  const analysis::Report report =
      report_of({target("a.c:1", "", Verdict::kGain, 0.1), unknown, target("a.c:3", "", Verdict::kNoGain, 0)});
  EXPECT_THAT(to_text(report, {.most_rows = 2}), AllOf(Not(HasSubstr("a.c:2")), HasSubstr("a.c:3")));
  EXPECT_THAT(to_text(report, {.most_rows = 0}), AllOf(HasSubstr("a.c:2"), Not(HasSubstr("59.7"))));
}

TEST(Text, AnUnevenIntervalShowsBothEnds) {
  analysis::RankedTarget uneven = target("a.c:1", "", Verdict::kGain, 0.191);
  uneven.best_gain.interval = {0.019, 0.43};
  EXPECT_THAT(to_text(report_of({uneven, target("a.c:2", "", Verdict::kGain, 0.1)}), {}),
              AllOf(HasSubstr("19.1% (1.9 to 43)"), HasSubstr("10.0% ±1.0")));
}

TEST(Text, TheLeaderIsQuotedAndSaidToComputeOrWait) {
  analysis::RankedTarget leader = target("a.c:1", "", Verdict::kGain, 0.5);
  leader.target.text = "fsync(log);";
  leader.waiting_share = 0.95;
  EXPECT_THAT(to_text(report_of({leader}), {}), HasSubstr("It waits for a timer, a device or a peer: fsync(log);"));
  leader.waiting_share = 0;
  EXPECT_THAT(to_text(report_of({leader}), {}), HasSubstr("It computes: fsync(log);"));
}

TEST(Markdown, HasATableInWhichNamesStayText) {
  const std::string text =
      to_text(report_of({target("a.c:1", "operator|<T*>", Verdict::kGain, 0.5)}), {.markdown = true});
  EXPECT_THAT(text, HasSubstr("\n\n| \\# | line | function | gain | at | curve | verdict |\n| ---: | --- |"));
  EXPECT_THAT(text, HasSubstr(R"(| 1 | **a.c:1** | operator\|\<T\*\> | 50.0% ±1.0 | 100% |)"));
}

TEST(EditorRows, GiveTheWholePathOfEachTargetThatHasAVerdict) {
  const analysis::Report report =
      report_of({target("/p/a.c:1", "", Verdict::kGain, 0.5), target("/p/a.c:2", "", Verdict::kNotEnoughData, 0.1)});
  EXPECT_EQ(to_editor_rows(report, 0), "/p/a.c:1: gain: 50.0% ±1.0 for \"op\" if it took no time\n");
}

TEST(Sparkline, RisesFallsAndStopsWhereMeasurementsDo) {
  EXPECT_EQ(sparkline({{}, {0.7, {0.7}, 1}}, 10, 0.7), "▂▃▄▅▆▇█");
  EXPECT_EQ(sparkline({{}, {1, {-0.7}, 1}}, 7, -0.7), "▇▆▅▄▃▂▁");
}

}  // namespace
}  // namespace causal::report
