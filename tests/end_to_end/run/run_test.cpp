// `causal run` as a user meets it: what passes through, bad input, and runs that go wrong.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

const std::string kBrief = "int main(void) { work(1, NULL); }";
const std::string kEndless = "int main(void) { for (;;) work(1, NULL); }";
// Works until the file `go` appears.
const std::string kUntilTold =
    R"(int main(void) { while (access("go", F_OK) != 0) work(0.1, NULL); work(0.5, NULL); puts("done"); })";
const std::string kAwaitExperiments =
    "until [ $(grep -c '\"experiment\"' profile.jsonl) -ge 6 ]; do sleep 0.05; done 2>/dev/null\n";

TEST(Run, PassesStreamsEnvironmentAndStatusThrough) {
  const Profiled box;
  const Outcome outcome = box.run("echo in | causal run -- sh -c 'cat; echo err >&2; exit 9'");
  EXPECT_EQ(outcome.out, "in\n");
  EXPECT_TRUE(outcome.err.starts_with("err\n")) << outcome.err;
  EXPECT_EQ(outcome.status, 9);
  EXPECT_EQ(box.must("env -i A=1 $BUILD/bin/causal run --- /usr/bin/env | cut -d= -f1 | xargs"),
            "A LD_PRELOAD CAUSAL_SESSION\n");
  EXPECT_EQ(box.must("causal run --- ls /proc/self/fd"), box.must("ls /proc/self/fd"));
  EXPECT_EQ(box.must("trap '' HUP; causal run --- grep -E 'SigBlk|SigIgn' /proc/self/status | cut -c 18-"),
            box.must("trap '' HUP; grep -E 'SigBlk|SigIgn' /proc/self/status | cut -c 18-"));
}

TEST(Run, DiesOfTheSignalThatTheProgramDiedOf) {
  EXPECT_EQ(
      Profiled().must(R"(perl -e 'system("causal", "run", "---", "sh", "-c", "kill -USR2 \$\$"); print $? & 127')"),
      "12");
}

TEST(Run, OnATerminalShowsALiveLineAndKeepsTheProfileAfterCtrlC) {
  const Profiled box;
  box.build(kEndless);
  const Outcome outcome =
      box.run("{ " + kAwaitExperiments +
              "sleep 0.6; printf '\\003'; } | TERM=xterm script -qec 'causal run --- ./app' /dev/null");
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_THAT(outcome.out, HasSubstr(" experiments, "));
  EXPECT_THAT(outcome.out, HasSubstr("causal plot"));
  EXPECT_GE(box.experiments(), 6);
}

TEST(Run, RefusesBadInputBeforeTheProgramStarts) {
  const Profiled box;
  box.build("int main(void) {\n\n  puts(\"started\");\n}");
  box.write("notes.txt", "my notes\n");
  box.must("head -c 3000 app > torn; chmod +x torn");
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"--- ./absent", 127, "program not found"},
      {"--- app", 127, "write ./app"},
      {"--- ./notes.txt", 126, "chmod +x"},
      {"--- ./torn", 1, "torn"},
      {"", 2, "no program was given"},
      {"-o /absent/p.jsonl --- ./app", 1, "/absent/p.jsonl"},
      {"-o notes.txt --- ./app", 1, "notes.txt"},
      {"--fixed-line app.c:2 --- ./app", 1, "app.c:1, app.c:3"},
      {"--fixed-line other.c:2 --- ./app", 1, "no code from a file named other.c"},
      {"--fixed-line app.c --- ./app", 2, "is not FILE:LINE"},
      {"--fixed-function absent --- ./app", 1, "no function named absent"},
      {"-s '%/elsewhere/%' --- ./app", 1, "matches nothing"},
      {"-b libabsent.so --- ./app", 1, "matches nothing"},
      {"--speedups 0,x --- ./app", 2, "not a list of numbers"},
      {"--fixed-speedup 101 --- ./app", 2, "out of range"},
      {"--duration -1 --- ./app", 2, "out of range"},
  };
  for (const auto& [flags, status, message] : cases) {
    const Outcome outcome = box.run("causal run " + flags);
    EXPECT_EQ(outcome.status, status) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << flags;
    EXPECT_EQ(outcome.out, "") << flags;
  }
  EXPECT_EQ(box.read("notes.txt"), "my notes\n");
  EXPECT_FALSE(std::filesystem::exists(box.path() / "profile.jsonl"));
}

TEST(Run, TwoRunsAppendToOneFileAtOnce) {
  const Profiled box;
  box.build(kBrief);
  box.must("causal run --- ./app & causal run --- ./app; wait $!");
  EXPECT_EQ(box.report()["runs"].size(), 2);
  EXPECT_THAT(box.notes(), Not(HasSubstr("skipped")));
}

TEST(Run, NamesItsOutputByHostProcessAndRank) {
  const Profiled box;
  box.must(
      "OMPI_COMM_WORLD_RANK=3 causal run -o '%h-%r-%%-%p.jsonl' --- true & wait $!; test -s $(uname -n)-3-%-$!.jsonl");
  EXPECT_EQ(box.report("*.jsonl")["runs"].size(), 1);
}

TEST(Run, EndsTheProgramAndItsChildrenAtTheDuration) {
  const Profiled box;
  box.build(kEndless);
  EXPECT_EQ(box.run("causal run --duration 0.5 --- sh -c './app & ./app' | cat").status, 0);
  EXPECT_GT(box.experiments(), 0);
}

TEST(Run, DoesNotWaitForAHelperThatWasLeftBehind) {
  const Profiled box;
  EXPECT_EQ(box.run("causal run --- sh -c 'sleep 140 & echo $! > pid'; kill $(cat pid)").status, 0);
}

TEST(Run, TheProgramOutlivesAKilledLauncherAndTheProfileIsWhole) {
  const Profiled box;
  box.build(kUntilTold);
  EXPECT_EQ(box.must("{ causal run --- ./app &\n" + kAwaitExperiments + "kill -KILL $!; touch go; } | cat"), "done\n");
  EXPECT_FALSE(box.report()["points"].empty());
}

TEST(Run, TheProgramGoesOnWhenTheDiskFills) {
  const Profiled box;
  box.build(kBrief);
  const Outcome outcome = box.run("prlimit --fsize=1000: causal run --- ./app 2>&1 | cat; exit ${PIPESTATUS[0]}");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("the profile cannot be written"));
}

TEST(Run, NoExperimentThatCountsSpansAStop) {
  const Profiled box;
  box.build(kUntilTold);
  box.must("set -m; causal run --- ./app &\n" + kAwaitExperiments +
           "kill -STOP -$!; sleep 2; kill -CONT -$!; touch go; set +m; wait -f $!");
  const std::string longest =
      R"(grep -v '"mark":"interrupted"' profile.jsonl | grep -o '"duration":[0-9]*' | cut -d: -f2 | sort -n | tail -1)";
  EXPECT_LT(std::stod(box.must(longest)), 2e9);
}

TEST(Run, AShortStopIsNeitherRunTimeNorTheTimeOfALineThatSleeps) {
  const Profiled box;
  box.build(R"(void* doze(void* unused) { for (;;) usleep(20000); }
    int main(void) { pthread_t t; pthread_create(&t, NULL, doze, NULL); while (access("go", F_OK) != 0) work(0.1, NULL); })");
  const double awake = std::stod(box.must(
      "began=$(date +%s%N); set -m; causal run --- ./app &\n" + kAwaitExperiments +
      "for n in 1 2 3; do kill -STOP -$!; sleep 0.6; kill -CONT -$!; sleep 0.1; done; touch go; set +m; wait -f $!\n"
      "echo $(($(date +%s%N) - began - 1800000000))"));
  const auto total = [&](const std::string& records) {
    return std::stod(box.must("grep '" + records + "' profile.jsonl | grep -o '\"time\":[0-9]*' | cut -d: -f2 | " +
                              "awk '{ sum += $1 } END { print sum }'"));
  };
  EXPECT_LT(total("\"runtime\""), awake + 0.7e9);
  EXPECT_LT(total("\"samples\".*app.c:1\""), awake + 0.7e9);
  EXPECT_GT(total("\"samples\".*app.c:1\""), 0);
}

TEST(Run, SurvivesAProgramThatScribblesOnTheSharedMemory) {
  const Profiled box;
  box.build(R"(#include <string.h>
    int main(void) {
      work(0.3, NULL);
      srand(atoi(getenv("SEED")));
      FILE* maps = fopen("/proc/self/maps", "r");
      unsigned char *begin = NULL, *end = NULL;
      for (char line[999]; fgets(line, sizeof line, maps);) {
        if (strstr(line, "memfd:causal") && strstr(line, "rw-s")) sscanf(line, "%p-%p", &begin, &end);
      }
      EXPECT(begin != NULL);
      for (int round = 0; round < 12; ++round) {
        if (round == 8) memset(begin, 0xff, end - begin);
        for (long at = 0; round < 8 && at < end - begin; at += 1 + rand() % (4096 >> round)) begin[at] = rand();
        work(0.1, NULL);
      }
      puts("done");
    })");
  for (const char* seed : {"1", "2", "3"})
    EXPECT_EQ(box.must(std::string("SEED=") + seed + " causal run --- ./app"), "done\n");
  EXPECT_EQ(box.report()["runs"].size(), 3);
}

TEST(Run, KeepsItsSharedMemoryFromOtherUsers) {
  EXPECT_EQ(Profiled().must(R"(causal run --- sh -c 'find /proc/$PPID/fd -lname "/memfd:*" | xargs stat -Lc %a')"),
            "600\n600\n");
}

TEST(Run, WorksFromAFolderWithASpaceInItsName) {
  const Profiled box;
  box.build(kBrief);
  box.must("mkdir 'my tools'; cp -r $BUILD/bin $BUILD/lib 'my tools'; 'my tools/bin/causal' run --- ./app");
  EXPECT_GT(box.experiments(), 0);
}

TEST(Explains, WhileTheProgramStillRunsAndAgainInTheReport) {
  const Profiled box;
  box.build(R"(int main(void) { while (access("go", F_OK) != 0) {} })");
  box.must(
      "causal run --- ./app 2>said & until grep -q 'no progress point has been reached' said; do sleep 0.1; done; "
      "touch go; wait $!");
  EXPECT_THAT(box.notes(), HasSubstr("no progress point has been reached"));
}

TEST(Explains, WhereSamplesOutOfScopeWere) {
  const Profiled box;
  box.must("head -c 100000000 /dev/zero | causal run --- gzip > /dev/null");
  EXPECT_THAT(box.notes(), ::testing::ContainsRegex("all samples are out of scope: [0-9]+% in [^ ]*gzip"));
}

TEST(Explains, ThatPerfEventsAreRefusedOnce) {
  const Profiled box;
  box.build(kBrief);
  box.must("cc $SOURCE/tests/scenarios/perf_denied.c -o deny");
  EXPECT_EQ(box.must("./deny causal run --- ./app 2>&1 | grep -c 'CPU timers are used: a seccomp filter refuses'"),
            "1\n");
  EXPECT_EQ(box.report()["runs"][0]["sampler"], "timer");
  EXPECT_EQ(box.run("./deny causal run --sampler perf --- ./app").status, 1);
}

TEST(Doctor, ChecksAProgramWithoutRunningIt) {
  const Profiled box;
  box.build("int main(void) { puts(\"started\"); work(1, NULL); }");
  box.must("cp app bare; strip bare; cp app old; printf '\\001' | dd of=old bs=1 seek=4 conv=notrunc");
  EXPECT_THAT(box.must("causal doctor ./app"),
              ::testing::AllOf(HasSubstr("it has progress points"), Not(HasSubstr("started"))));
  for (const auto& [program, message] :
       {std::pair{"./bare", "no debug information in"}, {"./old", "the program is 32-bit"}}) {
    const Outcome outcome = box.run(std::string("causal doctor ") + program);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr(message));
  }
  if (geteuid() == 0) {
    EXPECT_THAT(
        box.run("chown 65534 app; chmod u+s app; findmnt -T . -O nosuid && echo set-id; causal doctor ./app").out,
        HasSubstr("set-id"));
  }
}

}  // namespace
}  // namespace causal::testing
