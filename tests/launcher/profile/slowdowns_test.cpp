#include <gmock/gmock.h>

#include <sstream>

#include "profile/reader.h"
#include "profile/writer.h"
#include "support/sandbox.h"

namespace causal::profile {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

Profile read(const std::string& text) {
  std::istringstream stream(text);
  Reader reader;
  reader.read(stream, "p");
  return std::move(reader).finish();
}

TEST(Slowdowns, AreReadBackWhole) {
  Profile written;
  written.targets = {{{TargetKind::kCall, "/a b.c:7"}}, {{TargetKind::kThread, "app:work"}}};
  written.points = {{"served", PointKind::kThroughput}};
  written.runs.emplace_back().waits = {{"app:main", "/a b.c:9", "sem_wait", "sem_wait(&\"full\");"}};
  const Slowdown slowdown{.dose = 0.5,
                          .pattern = {{TargetId{0}, true}, {TargetId{1}, false}},
                          .start = 7ms,
                          .duration = 20ms,
                          .block = 3,
                          .measurements = {{PointId{0}, 12, 15e6}},
                          .held = 0.25,
                          .working = {{TargetId{1}, 1.5}},
                          .waiting = {{0, 0.5}}};
  for (const Format format : {Format::kJsonLines, Format::kLegacy}) {
    const testing::Sandbox sandbox;
    Writer writer(sandbox.path() / "p", format);
    writer.write(Startup{1ns, {"./app"}});
    writer.write(slowdown, Mark::kNone, written);
    writer.write(slowdown, Mark::kOverrun, written);

    const Profile profile = read(sandbox.read("p"));
    const profile::Run& run = profile.runs.at(0);
    ASSERT_EQ(run.slowdowns.size(), 1);
    EXPECT_THAT(run.marked, ElementsAre(Pair("overrun", 1)));
    const Slowdown& one = run.slowdowns[0];
    EXPECT_EQ(std::tie(one.dose, one.start, one.duration, one.block, one.held), std::tuple(0.5, 7ms, 20ms, 3, 0.25));
    EXPECT_EQ(profile[one.pattern.at(0).target].kind, TargetKind::kCall);
    EXPECT_EQ(profile[one.pattern.at(0).target].location, "/a b.c:7");
    EXPECT_TRUE(one.pattern.at(0).is_slowed && !one.pattern.at(1).is_slowed);
    EXPECT_EQ(profile[one.measurements.at(0).point].name, "served");
    EXPECT_EQ(one.measurements[0].time / one.measurements[0].work, 1.25e6);
    EXPECT_THAT(one.working, ElementsAre(Pair(one.pattern[1].target, 1.5)));
    EXPECT_THAT(one.waiting, ElementsAre(Pair(0, 0.5)));
    EXPECT_EQ(run.waits.at(0).text, written.runs[0].waits[0].text);
  }
}

TEST(Slowdowns, DamagedOnesAreLeftOutAndTheRestStay) {
  const Profile profile = read(R"({"type":"startup","time":1,"version":1,"run":"r"}
{"type":"runtime","run":"r","target":1,"location":"a.c:1","time":0}
{"type":"runtime","run":"r","slowdown":0.5,"duration":9,"pattern":[2],"names":["p"],"visits":[1],"spans":[5],"time":0}
{"type":"runtime","run":"r","slowdown":0,"duration":9,"pattern":[1],"names":["p"],"visits":[1],"spans":[5],"time":0}
{"type":"runtime","run":"r","slowdown":0.5,"duration":0,"pattern":[1],"names":["p"],"visits":[1],"spans":[5],"time":0}
{"type":"runtime","run":"r","slowdown":0.5,"duration":9,"pattern":[1],"names":["p"],"visits":[],"spans":[5],"time":0}
{"type":"runtime","run":"r","slowdown":0.5,"duration":9,"pattern":[1],"names":["p"],"visits":[1],"spans":[0],"time":0}
{"type":"runtime","run":"r","slowdown":0.5,"duration":9,"pattern":[-1],"names":["p"],"visits":[1],"spans":[5],"time":0}
)");
  ASSERT_EQ(profile.runs.at(0).slowdowns.size(), 1);
  EXPECT_FALSE(profile.runs[0].slowdowns[0].pattern.at(0).is_slowed);
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("5 ")));
}

}  // namespace
}  // namespace causal::profile
