// bench, tlb and split-lock destroy no file, harm no program, and pass no broken run for a good one.
#include <fmt/format.h>

#include "fixture.h"

namespace causal::testing {
namespace {

using Harmless = CommandTest;

TEST_F(Harmless, AServerThatACommandLeavesRunningLivesOn) {
  box_.write("server", "read word <go; echo $word; echo $word >&2; echo alive >answer\n");
  // Through a pipe, whose end must not wait for the server.
  box_.must("mkfifo go answer; causal bench -r 1 --output pipe 'sh server &' 2>&1 | cat");
  EXPECT_EQ(box_.must("timeout 20 sh -c 'echo hello >go; cat answer'"), "alive\n");
}

TEST_F(Harmless, AFilterThatKillsCostsOnlyTheCounters) {
  build("filtered");
  build("requests");
  const json metrics = report("./filtered causal bench -r 1 --json './requests 0'")["results"][0]["metrics"];
  EXPECT_GT(metrics["throughput served"]["mean"], 0);
  EXPECT_TRUE(contains(metrics["cycles"]["unavailable"], "seccomp"));
  EXPECT_TRUE(contains(box_.must("./filtered causal tlb --- true"), "seccomp"));
#if defined(__x86_64__)
  expect_refusal("./filtered causal split-lock --- true", 1, "seccomp");
#endif
}

TEST_F(Harmless, PointsInADeeplyBoundPlugInAreCounted) {
  build("requests", "-shared -fPIC -o plugin.so");
  build("deep_host", "-ldl");
  const json result = report("causal bench -r 1 --progress-points --json './deep_host 5'")["results"][0];
  EXPECT_GT(result["metrics"]["throughput served"]["mean"], 0);
  EXPECT_GE(result["metrics"]["latency request"]["mean"], 0.005);
}

TEST_F(Harmless, EveryRunGetsAllOfAPipedInput) {
  box_.must("seq 50000 | causal bench -r 2 -w 1 --input /dev/stdin 'wc -l >>log' 'wc -l >>log'");
  EXPECT_EQ(box_.must("uniq -c log | xargs"), "6 50000\n");
}

TEST_F(Harmless, ACrashedRunIsNeverAFastOne) {
  const Outcome outcome = box_.run(
      "causal bench -r 4 -i --fail-if-slower 50 --json 'sleep 0.01' "
      "'[ $((HYPERFINE_ITERATION % 2)) = 1 ] || kill -KILL $$; sleep 0.01'");
  EXPECT_EQ(outcome.status, 3);
  const json result = json::parse(outcome.out)["results"][1];
  EXPECT_EQ(result["exit_codes"], json({0, 0}));
  EXPECT_EQ(result["crashes"], 2);
  EXPECT_FALSE(result["metrics"]["wall-time"].contains("comparison"));
}

TEST_F(Harmless, AFileIsReplacedOnlyByItsOwnKind) {
  std::vector<std::string> writers{"tlb -o ./file --- touch ran", "tlb --json -o ./file --- touch ran",
                                   "tlb -i 10 -o ./file --- touch ran"};
  for (const std::string format : {"json", "csv", "markdown", "asciidoc", "orgmode"}) {
    writers.push_back("bench -N -r 1 --export-" + format + " ./file 'touch ran' true");
  }
#if defined(__x86_64__)
  if (obstacle("page-faults").empty()) {
    for (const std::string flags : {"", "--json", "-i 10", "-v -e page-faults"}) {
      writers.push_back("split-lock " + flags + " -o ./file --- touch ran");
    }
  }
#endif
  for (const std::string& writer : writers) box_.must(fmt::format("rm -f file; causal {0} && causal {0}", writer));
  writers.emplace_back("bench -N -r 1 --output ./file 'touch ran'");
  box_.must("rm ran");
  for (const std::string& writer : writers) {
    box_.write("file", R"({"name": "mine"})");
    expect_refusal("causal " + writer, 1, "left as it is");
    EXPECT_EQ(box_.must("ls -A -I .command -I .err -I .out; cat file"), "file\n{\"name\": \"mine\"}");
  }
  expect_refusal(
      "rm file; causal bench -r 1 --export-markdown file true; echo Notes >>file;"
      "causal bench -r 1 --export-markdown file true",
      1, "left as it is");
}

TEST_F(Harmless, AnEarlierFileOutlastsARunThatFails) {
  box_.must("causal tlb -o report --- true; cp report copy; echo '#!/missing' >bad; chmod +x bad");
  box_.must("! causal tlb -o report --- ./bad && cmp report copy");
  box_.must("! causal bench -r 2 --output ./out 'echo $HYPERFINE_ITERATION; [ $HYPERFINE_ITERATION = 0 ]'");
  EXPECT_EQ(box_.read("out"), "0\n");
}

TEST_F(Harmless, NoExportHoldsAControlCharacter) {
  for (const std::string format : {"json", "csv", "markdown", "asciidoc", "orgmode"}) {
    const std::string text =
        box_.must("causal bench -N -r 1 -L '\033x' '\033[2J' -n '\033[2J\u009b\r' true --export-" + format + " -");
    EXPECT_EQ(text.find_first_of("\033\x9b\r"), std::string::npos) << format;
  }
}

TEST_F(Harmless, AnEventOfTheKernelIsCountedThereOrRefusedButNeverZero) {
  const json metric = report(
      "causal bench -N -r 1 --json -e context-switches 'sleep 0.01'")["results"][0]["metrics"]["context-switches:k"];
  EXPECT_TRUE(metric["unavailable"].is_string() || metric["min"] > 0) << metric;
}

TEST_F(Harmless, AProgramThatIsSavingItsWorkIsWaitedFor) {
  box_.write("saver", "trap 'sleep 2.2; touch saved; exit' TERM\nwhile :; do sleep 0.01; done\n");
  const Outcome outcome = box_.run("causal tlb -d 1 --- sh saver");
  EXPECT_TRUE(contains(outcome.err, "waiting for the program")) << outcome.err;
  EXPECT_TRUE(std::filesystem::exists(box_.path() / "saved"));
}

}  // namespace
}  // namespace causal::testing
