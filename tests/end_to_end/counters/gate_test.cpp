// `causal bench` as the guard of a pull request.
#include "fixture.h"

namespace causal::testing {
namespace {

using Gate = CommandTest;

const std::string kReadsRate = "causal bench -r 3 --read-rate 'requests=Requests/sec: +([0-9.,]+)' ";

TEST_F(Gate, AFigureIsReadFromTheOutputAndHasADirection) {
  const std::string commands = "'echo Requests/sec: 2,000' 'echo Requests/sec: 1; echo Requests/sec: 1000'";
  const json figure = report(kReadsRate + "--json " + commands)["results"][1]["metrics"]["requests"];
  EXPECT_EQ(figure["values"], json({1000, 1000, 1000}));
  EXPECT_EQ(figure["comparison"]["ratio"], 0.5);
  expect_refusal(kReadsRate + "--fail-if-worse requests=10 " + commands, 3, "more than 10% worse");
  box_.must("causal bench -r 3 --read-cost 'wait=: ([0-9,]+)' --fail-if-worse wait=10 " + commands);
}

TEST_F(Gate, AFigureThatIsMissingNeverPasses) {
  expect_refusal(kReadsRate + "--fail-if-worse requests=10 'echo Requests/sec: 5' true", 3, "no line of the output");
  expect_refusal("causal bench -r 2 --fail-if-worse speed=10 true true", 3, "no figure called speed");
}

TEST_F(Gate, AStoredResultIsABaselineAndADamagedOneIsRefused) {
  box_.must(kReadsRate + "--export-json main.json 'echo Requests/sec: 100'");
  const std::string gate = kReadsRate + "--baseline main.json --fail-if-worse requests=10 ";
  box_.must(gate + "'echo Requests/sec: 100'");
  expect_refusal(gate + "'echo Requests/sec: 70'", 3, "more than 10% worse");
  box_.must("truncate -s 200 main.json");
  expect_refusal(gate + "true", 1, "is cut short");
}

// The manual's recipe, as it is printed there.
TEST_F(Gate, TheRecipePassesABetterChangeAndStopsAWorseOne) {
  box_.must("sed -n '/^```sh$/,/^```$/{/```/!p}' $SOURCE/docs/ci.md >guard.sh; mkdir main change");
  box_.write("app.c", R"(#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) { char* block = memset(malloc(MEGABYTES << 20), 1, MEGABYTES << 20); usleep(SLEEP); if (!LEAKS) free(block); })");
  const auto guard = [&](const std::string& flags) {
    box_.must("cc -g app.c -o change/app " + flags);
    return box_.run("sh guard.sh");
  };
  box_.must("cc -g app.c -o main/app -DMEGABYTES=16 -DSLEEP=200000 -DLEAKS=0");
  EXPECT_EQ(guard("-DMEGABYTES=16 -DSLEEP=0 -DLEAKS=0").status, 0);
  EXPECT_TRUE(contains(box_.read("bench.md"), "] | faster |")) << box_.read("bench.md");
  EXPECT_TRUE(contains(guard("-DMEGABYTES=32 -DSLEEP=0 -DLEAKS=0").err, "the peak-memory of 'change/app'"));
  const Outcome leaking = guard("-DMEGABYTES=16 -DSLEEP=0 -DLEAKS=1");
  EXPECT_EQ(leaking.status, 3);
  EXPECT_TRUE(contains(leaking.err, "leaked 16")) << leaking.err;
}

}  // namespace
}  // namespace causal::testing
