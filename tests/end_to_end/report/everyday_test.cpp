// Builds, doubts, phases and fixes, from made-up runs to what `causal report` prints.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "made_run.h"
#include "support/sandbox.h"

namespace causal::testing {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const MadeRun kFixed{.first = 140, .binaries = {{"/bin/app", "bb"}}};
const profile::Note kBusy{"busy", "the machine is too busy"};

class Reported : public ::testing::Test {
 protected:
  void add(const MadeRun& run, const std::string& file = "profile.jsonl") {
    run.write(box_.path() / file, clock_ += 60s);
  }
  void add_at_once(const MadeRun& run, const std::string& file = "profile.jsonl") {
    run.write(box_.path() / file, clock_);
  }
  void start_anew() const { box_.must("rm profile.jsonl"); }

  std::string text(const std::string& flags = "") const { return box_.must("causal report " + flags); }
  Json json(const std::string& flags = "") const { return Json::parse(text("--json " + flags)); }
  Json point(const std::string& flags = "") const { return json("--point op " + flags)["points"][0]; }
  std::string leader(const std::string& flags = "") const { return point(flags)["targets"][0]["location"]; }

  // The runs in each build, negative for one that is left out.
  std::vector<int> builds(const std::string& flags = "") const {
    std::vector<int> runs;
    const Json report = json(flags);
    for (const Json& build : report["builds"]) runs.push_back(build["runs"].get<int>() * (build["shown"] ? 1 : -1));
    return runs;
  }

  Sandbox box_;
  std::chrono::seconds clock_{};
};

using Builds = Reported;
using Doubts = Reported;
using Phases = Reported;
using Fixes = Reported;

TEST_F(Builds, TheReportIsAboutTheLatestAndOthersCanBeChosen) {
  add({.label = "slow"});
  add({.label = "slow"});
  add(kFixed);
  EXPECT_EQ(leader(), "/src/a.c:2");
  EXPECT_THAT(builds(), ElementsAre(-2, 1));
  EXPECT_THAT(text(), AllOf(HasSubstr("This is build 2 of 2"), HasSubstr("slow   aa")));
  for (const char* name : {"1", "slow", "previous"}) EXPECT_EQ(leader(std::string("--build ") + name), "/src/a.c:1");
  EXPECT_EQ(point("--build all")["experiments"], 180);
  EXPECT_THAT(box_.run("causal report --build 3").err, HasSubstr("builds 1 to 2"));
}

TEST_F(Builds, ABinaryACommandOrALabelTellsThemApart) {
  for (const MadeRun& other :
       {kFixed, MadeRun{.binaries = {{"/elsewhere/app", "bb"}}}, MadeRun{.binaries = {{"/bin/app-2", "bb"}}},
        MadeRun{.binaries = {}}, MadeRun{.command = {"./app", "-n"}}, MadeRun{.label = "x"}}) {
    add({});
    add(other);
    EXPECT_THAT(builds(), ElementsAre(-1, 1));
    add({.source_hash = "edited, but not built"});
    EXPECT_THAT(builds(), ElementsAre(2, -1));
    start_anew();
  }
}

TEST_F(Builds, PlugInsCountOnlyWhereBothRunsMetThem) {
  add({.binaries = {{"/bin/app", "aa"}, {"/lib/one.so.1", "01"}}});
  add({.binaries = {{"/bin/app", "aa"}, {"/lib/two.so", "02"}}});
  EXPECT_THAT(builds(), ElementsAre(2));
  add({.binaries = {{"/bin/app", "aa"}, {"/lib/one.so.2", "03"}}});
  EXPECT_THAT(builds(), ElementsAre(-2, 1));
}

TEST_F(Builds, WithoutBuildIdsTheSourcesDecide) {
  for (const char* hash : {"11", "11", "22"}) add({.binaries = {}, .source_hash = hash});
  EXPECT_THAT(builds(), ElementsAre(-2, 1));
  EXPECT_EQ(point("--build 1")["targets"][0]["file_hash"], "11");
}

TEST_F(Builds, TheHostsAndRanksOfAJobAreOne) {
  for (const char* id : {"aa", "bb"}) {
    add({.binaries = {{"/bin/app", id}}, .command = {"./app", "--lead"}, .rank = 0});
    add_at_once({.binaries = {{"/bin/app", "arm"}}, .host = "other", .rank = 1});
  }
  EXPECT_THAT(builds(), ElementsAre(-2, 2));
}

TEST_F(Builds, FilesThatAreNamedArePooledUnlessOneRebuildsAnother) {
  add({.command = {"./app", "small"}}, "a");
  add({.command = {"./app", "large"}}, "b");
  EXPECT_THAT(builds("a b"), ElementsAre(1, 1));
  add(kFixed, "c");
  EXPECT_THAT(builds("c a b"), ElementsAre(-1, -1, 1));
}

TEST_F(Doubts, AGraveOneWithholdsVerdictsAndKeepsTheFigures) {
  add({}, "clean");
  add({.notes = {kBusy}});
  Json expected = point("clean")["targets"];
  for (Json& target : expected) {
    EXPECT_EQ(target["verdict"], "gain");
    target.update({{"verdict", "not-enough-data"}, {"doubt", "busy"}});
  }
  EXPECT_EQ(point()["targets"], expected);
  EXPECT_THAT(text(),
              AllOf(HasSubstr("Withheld: the machine was too busy"), HasSubstr(" withheld "), Not(HasSubstr("Best:"))));
  EXPECT_EQ(box_.run("causal report --fail-if-no-result").status, 3);
  EXPECT_EQ(box_.run("causal report --fail-if-no-result clean").status, 0);
}

TEST_F(Doubts, SeveralOfKnownReachLeaveALargeGainAndTakeASmallOne) {
  add({.first = 985, .second = 15}, "clean");
  add({.first = 985, .second = 15, .notes = {{"restless", "a"}, {"queued", "b"}, {"lock-waits", "c"}}});
  const Json clean = point("clean")["targets"][1];
  const Json targets = point()["targets"];
  EXPECT_EQ(targets[0]["verdict"], "gain");
  EXPECT_EQ(clean["verdict"], "gain");
  EXPECT_EQ(targets[1]["doubt"], "restless");
  EXPECT_EQ(targets[1]["best_gain"], clean["best_gain"]);
  EXPECT_NEAR(targets[1]["best_gain_low"].get<double>(), clean["best_gain_low"].get<double>() - 0.02, 1e-5);
}

TEST_F(Doubts, CleanRunsAreUsedAlone) {
  add({.first = 100, .notes = {kBusy}, .slices = 300});
  add({});
  EXPECT_EQ(point()["experiments"], 60);
  EXPECT_THAT(text(), AllOf(HasSubstr("Best: if a.c:1"), HasSubstr("1 other is left out")));
}

TEST_F(Doubts, AShortCleanRunDoesNotDisplaceALongOneThatIsOnlyWidened) {
  add({.notes = {{"queued", "a"}}, .slices = 300});
  add({});
  EXPECT_EQ(point()["experiments"], 360);
  EXPECT_EQ(point()["doubts"][0]["effect"], "widens");
}

TEST_F(Doubts, OneThatNamesPointsTouchesOnlyThose) {
  add({.notes = {{"overtaken", "requests overtake each other: x, wait"}, {"paced", "a schedule: top, opera"}}});
  EXPECT_EQ(point()["doubts"], Json::array());
  const Json latency = json("--point wait")["points"][0];
  EXPECT_EQ(latency["targets"][0]["verdict"], "gain");
  EXPECT_FALSE(latency["targets"][0].contains("percentiles"));
  EXPECT_FALSE(latency.contains("baseline_percentiles"));
}

TEST_F(Doubts, RanksAndTimersNeedNoNote) {
  add({.rank = 0, .sampler = "timer"});
  EXPECT_EQ(point()["doubts"][0]["id"], "timer-only");
  EXPECT_EQ(point()["targets"][0]["verdict"], "gain");
  add_at_once({.rank = 1});
  EXPECT_EQ(point()["targets"][0]["doubt"], "ranks");
}

TEST_F(Doubts, MarkedSlicesAreLeftOutAndTooManyWithholdTheRest) {
  add({.marked = 21});
  EXPECT_NEAR(point()["baseline"].get<double>(), 1e6, 1e3);
  EXPECT_EQ(point()["targets"][0]["verdict"], "gain");
  EXPECT_THAT(text(), HasSubstr("21 of 60 experiments are left out, since a CPU quota"));
  add({.marked = 42}, "most");
  EXPECT_EQ(point("most")["targets"][0]["doubt"], "marked");
}

TEST_F(Doubts, ADeathIsSaidFirst) {
  add({.notes = {kBusy, {"signal", "the program died of a signal"}}, .slices = 1});
  EXPECT_EQ(json()["notes"][0], "The program died of a signal.");
}

TEST_F(Phases, APointInHalfOfTheRunGivesHalfOfItsGainToTheWhole) {
  add({.slices = 150, .idle = 3s});
  EXPECT_NEAR(point()["phase"]["share"].get<double>(), 0.5, 0.01);
  EXPECT_NEAR(point()["targets"][0]["whole_run_gain"].get<double>(), 0.35, 0.01);
  EXPECT_THAT(text(), HasSubstr("reached in 50% of the run"));
  add({}, "whole");
  EXPECT_FALSE(point("whole").contains("phase"));
}

TEST_F(Phases, TheTimeInWhichAPointWasChosenIsPartOfItsPhase) {
  add({.slices = 150, .idle = 3s, .choice = {{"op", 4s, 1s}}});
  EXPECT_NEAR(point()["phase"]["share"].get<double>(), 4.0 / 6, 0.01);
  add({.slices = 150, .idle = 3s, .choice = {{"another", 4s, 1s}}}, "other");
  EXPECT_NEAR(point("other")["phase"]["share"].get<double>(), 0.5, 0.01);
}

TEST_F(Phases, AWindowHasItsOwnGainsAndSamples) {
  add({.later_first = 100});
  const Json early = point("--to 1.2")["targets"][0];
  const Json late = point("--from 1.2")["targets"][0];
  EXPECT_EQ(early["line"], 1);
  EXPECT_NEAR(early["best_gain"].get<double>(), 0.7, 0.01);
  EXPECT_EQ(late["line"], 2);
  EXPECT_NEAR(late["best_gain"].get<double>(), 0.75, 0.01);
  EXPECT_NEAR(late["sample_share"].get<double>(), 0.75, 0.01);
  EXPECT_THAT(box_.run("causal report --from 9").err, HasSubstr("took 2.4 s"));
  EXPECT_EQ(box_.run("causal report --from 2 --to 1").status, 2);
}

TEST_F(Fixes, WhatWasPredictedStandsBesideWhatWasDelivered) {
  add({});
  EXPECT_THAT(box_.run("causal report --baseline previous").err, HasSubstr("no other build"));
  add(kFixed);
  const Json before = point("--baseline previous")["before"];
  EXPECT_NEAR(before["delivered"].get<double>(), 0.56, 0.005);
  EXPECT_LT(before["delivered_low"], 0.55);
  EXPECT_GT(before["delivered_high"], 0.57);
  ASSERT_EQ(before["changes"].size(), 1);
  EXPECT_NEAR(before["changes"][0]["speedup"].get<double>(), 0.8, 0.005);
  EXPECT_NEAR(before["changes"][0]["predicted"].get<double>(), 0.56, 0.01);
  EXPECT_THAT(text("--baseline 1"),
              AllOf(HasSubstr("time per visit fell by 56.0%"), HasSubstr("a.c:1, which now takes 80% less time")));
}

TEST_F(Fixes, DriftIsNoDeliveryAndABusyMachineGivesNone) {
  add({});
  add({.first = 686, .second = 294, .label = "drifted"});
  EXPECT_THAT(text("--baseline previous"), AllOf(HasSubstr("no clear change"), HasSubstr("Predicted: nothing")));
  add({.first = 100, .label = "busy", .notes = {kBusy}});
  EXPECT_FALSE(point("--baseline previous")["before"].contains("delivered"));
}

TEST_F(Reported, TimeWithoutALineIsListedBrieflyInTextAndWholeInJson) {
  profile::Writer writer(box_.path() / "profile.jsonl", profile::Format::kJsonLines);
  writer.write(profile::Startup{});
  writer.write({}, {.time = 1s, .sampled = 1s, .unattributed = 601ms});
  using Reason = profile::Unattributed::Reason;
  writer.write(std::vector<profile::Unattributed>{{"app", "", "", Reason::kNoFile, 1ms},
                                                  {"app", "/lib/libblas.so", "dgemm", Reason::kNoUnwindTable, 600ms}});
  EXPECT_THAT(text(),
              AllOf(HasSubstr("60%  app      libblas.so  dgemm     no unwind table"), Not(HasSubstr("no file"))));
  EXPECT_EQ(json()["unattributed"][1], Json({{"process", "app"},
                                             {"binary", ""},
                                             {"function", ""},
                                             {"reason", "no-file"},
                                             {"time", 1'000'000},
                                             {"share", 0.001}}));
}

}  // namespace
}  // namespace causal::testing
