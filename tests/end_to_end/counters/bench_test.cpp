#include "fixture.h"

namespace causal::testing {
namespace {

using Bench = CommandTest;
using BenchCounters = PerfCommandTest;

TEST_F(Bench, ASlowerCommandTripsTheGateAndAFasterOneDoesNot) {
  const Outcome slower = box_.run("causal bench -r 8 --fail-if-slower 10 true 'sleep 0.15'");
  EXPECT_EQ(slower.status, 3);
  EXPECT_TRUE(contains(slower.out, "'sleep 0.15' is slower than 'true'")) << slower.out;
  EXPECT_EQ(box_.run("causal bench -r 3 --fail-if-slower 10 'sleep 0.1' true").status, 0);
}

TEST_F(Bench, RoundsAreInterleavedInRandomOrder) {
  box_.must("causal bench -r 40 'printf a >>log' 'printf b >>log'");
  EXPECT_EQ(box_.must("fold -w2 log | sort -u"), "ab\nba\n");
}

TEST_F(Bench, AnUndecidedGateMeasuresOnAndFailsIfItStaysSo) {
  // Twice as slow on average, and so uneven that three runs cannot show it.
  const std::string commands = " 'sleep 0.02' '[ $((HYPERFINE_ITERATION % 3)) != 0 ] || sleep 0.12'";
  expect_refusal("causal bench -r 3 --fail-if-slower 5" + commands, 3, "cannot rule out");
  const Outcome outcome =
      box_.run("causal bench -m 3 -M 6 --min-benchmarking-time 0 --fail-if-slower 5 --json" + commands);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_GT(json::parse(outcome.out)["results"][1]["times"].size(), 3U);
}

const std::string kLoggedHooks =
    "causal bench -r 2 -w 1 -L x a,b -s 'printf \"<{x}\" >>log' -p 'printf p >>log' -C 'printf c >>log' "
    "-c 'echo \">\" >>log' 'printf $HYPERFINE_ITERATION >>log'";

TEST_F(Bench, WithSetupTheCommandsTakeTurnsEachAfterItsOwn) {
  box_.must(kLoggedHooks);
  EXPECT_EQ(box_.must("head -2 log | sort; tail -n +3 log | sort"),
            "<apwarmup-0cp0c>\n<bpwarmup-0cp0c>\n<apwarmup-0cp1c>\n<bpwarmup-0cp1c>\n");
  const json seen = report("causal bench -r 9 --json -L x a,b -s 'echo {x} >built' 'grep {x} built'");
  EXPECT_EQ(seen["order"], "turns");
  EXPECT_EQ(seen["results"][1]["turn_ends"], json({2, 3, 5, 6, 8, 9}));
  expect_refusal("causal bench -r 2 -L x a,b -s 'mkdir {x}' true", 1, "--order interleaved");
}

TEST_F(Bench, ASeriesSetsUpOnceAndSaysWhatItRisks) {
  EXPECT_TRUE(contains(box_.must(kLoggedHooks + " --order series"), "ran in series"));
  EXPECT_EQ(box_.read("log"), "<apwarmup-0cp0cp1c>\n<bpwarmup-0cp0cp1c>\n");
}

TEST_F(Bench, AFailingCommandStopsItWithItsStderrAndIsCleanedUpAfter) {
  expect_refusal("causal bench -c 'touch cleaned' 'seq 100000 >&2; echo no such table >&2; exit 4'", 1,
                 "no such table");
  EXPECT_TRUE(std::filesystem::exists(box_.path() / "cleaned"));
}

TEST_F(Bench, FailuresCanBeIgnoredAllOrByCode) {
  EXPECT_EQ(report("causal bench -r 2 -i --json 'kill -TERM $$'")["results"][0]["exit_codes"], json({143, 143}));
  box_.must("causal bench -r 1 --ignore-failure=3-5 'exit 4'");
  expect_refusal("causal bench -r 1 --ignore-failure=3 'exit 4'", 1, "status 4");
}

TEST_F(Bench, PeakMemoryIsEachCommandsOwn) {
  build("memory");
  const json results = report("causal bench -r 2 --json './memory 32' './memory 0'")["results"];
  EXPECT_NEAR(results[0]["metrics"]["peak-memory"]["min"], 49 << 20, 3 << 20);
  EXPECT_LT(results[1]["metrics"]["peak-memory"]["max"], 2.5 * (1 << 20));
}

TEST_F(Bench, EveryRunReadsItsInputFromTheStart) {
  box_.write("in", "text\n");
  box_.must("causal bench -r 3 --input in --output ./out cat");
  EXPECT_EQ(box_.read("out"), "text\n");
  box_.must("causal bench -r 2 --output pipe 'head -c 1000000 /dev/zero'");
}

TEST_F(Bench, TheCommandInheritsNoDescriptorOfOurs) {
  EXPECT_EQ(box_.must("causal bench -r 1 --style none --show-output 'ls /proc/self/fd'"),
            box_.must("ls /proc/self/fd"));
}

TEST_F(Bench, ExportsHaveHyperfinesFieldsAndKeepTextAsText) {
  box_.must("causal bench -r 2 -P n -1 0 -n '=a|`{n}\",' true --export-json j --export-csv c --export-markdown m");
  const json written = json::parse(box_.read("j"));
  expect_fields_of("bench-1.json", written);
  EXPECT_EQ(written["results"][0]["parameters"]["n"], "-1");
  EXPECT_TRUE(
      box_.read("c").starts_with("command,mean,stddev,median,user,system,min,max,parameter_n\n\"'=a|`-1\"\",\","));
  EXPECT_TRUE(contains(box_.read("c"), ",-1\n"));
  EXPECT_TRUE(contains(box_.read("m"), "| `` =a\\|`0\", `` |")) << box_.read("m");
}

TEST_F(Bench, AnInterruptionKeepsTheWholeRunsAndEndsTheCommand) {
  box_.write("job", "if [ $HYPERFINE_ITERATION = 2 ]; then exec flock lock sh -c 'touch begun; exec sleep 100'; fi\n");
  const Outcome outcome = box_.run(
      "causal bench --json -c 'touch cleaned' 'sh job; :' & until [ -e begun ]; do sleep 0.01; done; kill $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(json::parse(outcome.out)["results"][0]["times"].size(), 2U);
  box_.must("flock -w 20 lock true");
  EXPECT_TRUE(std::filesystem::exists(box_.path() / "cleaned"));
}

TEST_F(Bench, APrecisionThatIsOutOfReachIsOwnedUpTo) {
  EXPECT_TRUE(contains(box_.must("causal bench --precision 0.0001 -M 20 true true"), "was not reached"));
}

TEST_F(Bench, ProgressPointsGiveThroughputAndLatencyAcrossProcesses) {
  build("requests");
  const json result = report("causal bench -N -r 2 --json './requests 1' './requests 10'")["results"][1];
  const double wall = result["times"][0];
  EXPECT_NEAR(result["metrics"]["throughput served"]["values"][0].get<double>() * wall, 10, 1e-6);
  const double latency = result["metrics"]["latency request"]["values"][0];
  EXPECT_GE(latency, 0.010);
  EXPECT_LE(latency, wall / 5);
  EXPECT_TRUE(result["metrics"]["latency request"].contains("comparison"));
}

TEST_F(Bench, NothingIsPreloadedIntoAProgramWithoutProgressPoints) {
  EXPECT_FALSE(contains(box_.must("causal bench -r 1 --show-output env"), "tally"));
}

TEST_F(Bench, BadFlagsAreRefusedBeforeAnythingRuns) {
  expect_refusal("causal bench", 2, "no command");
  expect_refusal("causal bench -r 0 true", 2, "--runs cannot be 0");
  expect_refusal("causal bench -p a -p b 'touch ran'", 2, "2 times for 1");
  expect_refusal("causal bench -N \"touch 'ran\"", 2, "not closed");
  expect_refusal("causal bench -N no-such-program", 127, "no-such-program");
  expect_refusal("causal bench -e no-such-event 'touch ran'", 2, "unknown event");
  expect_refusal("causal bench --fail-if-slower 1 'touch ran'", 2, "two commands");
  expect_refusal("causal bench --export-csv no/folder 'touch ran'", 1, "cannot write");
  EXPECT_FALSE(std::filesystem::exists(box_.path() / "ran"));
}

TEST_F(BenchCounters, ACounterFollowsChildrenAndLeavesOutTheHooks) {
  build("memory");
  const json metrics =
      report("causal bench -r 4 --json -e page-faults:u -p './memory 16' './memory 1; ./memory 1; :'")["results"][0]
                                                                                                      ["metrics"];
  EXPECT_GT(metrics["page-faults:u"]["min"], 2 * 384);
  EXPECT_LE(metrics["page-faults:u"]["max"], metrics["page-faults"]["max"]);
}

TEST_F(BenchCounters, AHardwareCounterHasAValueOrAReasonButNeverAZero) {
  const json cycles = report("causal bench -r 2 --json true")["results"][0]["metrics"]["cycles"];
  if (obstacle("cycles").empty()) {
    EXPECT_GT(cycles["min"], 1000);
  } else {
    EXPECT_EQ(cycles["unavailable"], obstacle("cycles"));
    EXPECT_FALSE(cycles.contains("mean"));
  }
}

}  // namespace
}  // namespace causal::testing
