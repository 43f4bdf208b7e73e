// Programs with no progress point in their source.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

// A request takes about half a millisecond, in which `step` runs a thousand times.
const std::string kUneditedServer = R"(
#define KEPT __attribute__((noipa))
KEPT void step(void) { for (unsigned long n = 400, x = 1; n; --n) { x = x * 6364136223846793005UL + 1; __asm__ volatile("" : "+r"(x)); } }
KEPT void accept_request(void) { __asm__ volatile(""); }
KEPT void send_reply(void) { __asm__ volatile(""); }
KEPT void serve_request(void) { accept_request(); for (int i = 0; i < 1000; ++i) step(); send_reply(); __asm__ volatile(""); }
#ifndef LIBRARY
int main(int count, char** words) { while (count == 1 || cpu_seconds() < atof(words[1])) serve_request(); }
#endif
)";

class Unedited : public ::testing::Test {
 protected:
  void SetUp() override {
    if (box.must("causal doctor").find("a breakpoint for --progress costs") == std::string::npos)
      GTEST_SKIP() << "needs hardware breakpoints";
    box.build(kUneditedServer);
  }

  Profiled box;
};

TEST_F(Unedited, RunChoosesAPointAndSaysWhich) {
  EXPECT_THAT(box.run("causal run --duration 4 --- ./app").err, HasSubstr("serve_request was chosen"));
  const Json point = box.report().at("points").at(0);
  EXPECT_EQ(point["name"], "serve_request");
  EXPECT_THAT(box.read("profile.jsonl"), HasSubstr(R"("chosen":"serve_request")"));
  EXPECT_THAT(point.at("targets").at(0)["location"], ::testing::EndsWith("app.c:3"));
}

TEST_F(Unedited, PointsWaitsForALateServerAndGivesTheReasonForANearMiss) {
  const std::string out = box.must("causal points --duration 20 --- sh -c 'sleep 2; exec ./app'");
  EXPECT_THAT(out, HasSubstr("causal run -p serve_request ---"));
  EXPECT_THAT(out, ::testing::ContainsRegex("too frequent: [^\n]* step\n"));
}

TEST_F(Unedited, AMisspeltPlaceGetsCloseNames) {
  const Outcome outcome = box.run("causal run -p serve_reqest --- ./app 1");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("The closest names: serve_request"));
}

TEST_F(Unedited, TwoPlacesMakeALatencyPoint) {
  box.must("causal run -p accept_request..send_reply --- ./app 1.5");
  const Json points = box.report().at("points");
  ASSERT_EQ(points.size(), 1);
  EXPECT_EQ(points[0]["kind"], "latency");
  EXPECT_EQ(points[0]["name"], "accept_request..send_reply");
}

TEST_F(Unedited, AFunctionIsFoundInALibraryThatIsOutOfScope) {
  box.build(kUneditedServer, "-shared -fPIC -DLIBRARY");
  box.must("strip app -o libserve.so");
  box.build("void serve_request(void); int main(void) { while (cpu_seconds() < 1) serve_request(); }",
            "-L. -lserve -Wl,-rpath,$PWD");
  box.must("causal run -b MAIN -p serve_request --- ./app");
  EXPECT_EQ(box.report().at("points").at(0)["name"], "serve_request");
}

TEST_F(Unedited, BenchCountsAPlaceUnderALoadOfFixedLength) {
  box.write("calls.c", R"(#include <stdlib.h>
#include <unistd.h>
__attribute__((noipa)) void serve(void) { __asm__ volatile(""); }
int main(int count, char** words) { for (int n = atoi(words[1]); n; --n) serve(); usleep(100000); })");
  box.must("cc -O2 -g calls.c -o calls");
  const Json results = Json::parse(box.must("causal bench -N -r 2 --json --progress serve './calls 30' './calls 90'"));
  for (const int index : {0, 1}) {
    const Json& result = results["results"][index];
    const double visits =
        result["metrics"]["throughput serve"]["values"][0].get<double>() * result["times"][0].get<double>();
    EXPECT_NEAR(visits, index == 0 ? 30 : 90, 0.01);
  }
}

TEST(Prepare, RunsBeforeEachRunAndItsFailureEndsThem) {
  const Profiled box;
  box.build(R"(int main(void) { work(0.1, NULL); fputs("r", fopen("log", "a")); })");
  box.must("causal run --runs 3 --prepare 'printf p >>log' --- ./app");
  EXPECT_EQ(box.read("log"), "prprpr");
  EXPECT_NE(box.run("causal run --prepare false --- ./app").status, 0);
  EXPECT_EQ(box.read("log"), "prprpr");
}

TEST(NoResult, FailsTheRunOnlyWhenAskedTo) {
  const Profiled box;
  box.build("int main(void) { return 0; }");
  EXPECT_EQ(box.run("causal run --- ./app").status, 0);
  EXPECT_EQ(box.run("causal run --fail-if-no-result --- ./app").status, 3);
}

}  // namespace
}  // namespace causal::testing
