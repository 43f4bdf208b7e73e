// With no flag beyond the job's own, `causal run` loses no work and counts no run that did other work.
#include <fmt/format.h>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

using ::testing::StartsWith;

TEST(Defaults, EachRunReadsTheWholeInput) {
  const Profiled box;
  const std::string sum = box.must("seq 200000 > input; cksum < input");
  const std::string run = "causal run --end-to-end --runs 3 --- cksum";
  EXPECT_EQ(box.must(run + " < input"), sum + sum + sum);
  EXPECT_EQ(box.must("cat input | " + run), sum + sum + sum);
  EXPECT_EQ(box.must("(echo a; sleep 0.2; echo b) | causal run --runs 2 --- cat"), "a\nb\na\nb\n");
  EXPECT_EQ(box.must("true | causal run --runs 2 --- wc -c"), "0\n0\n");
  EXPECT_EQ(box.must("yes | causal run --runs 2 --- head -n 1"), "y\ny\n");
}

TEST(Defaults, InputThatNoRunReadsIsLeftForOthers) {
  const Profiled box;
  EXPECT_EQ(box.must("echo kept | (causal run --runs 3 --- sleep 0.02; cat)"), "kept\n");
  EXPECT_EQ(box.must("mkfifo open; causal run --runs 3 --- echo ran <> open"), "ran\nran\nran\n");
}

TEST(Defaults, ARunThatFailsIsMarkedAndLeftOut) {
  for (const char* failure : {"raise(SIGSEGV)", "exit(3)"}) {
    const Profiled box;
    box.build(std::string(R"(int main(void) {
      FILE* count = fopen("count", "a");
      fputc('x', count), fflush(count);
      if (ftell(count) == 5) )") +
              failure + "; work(0.1, NULL); }");
    const Outcome outcome = box.run("ulimit -c 0; causal run --end-to-end --runs 9 --- ./app");
    EXPECT_THAT(outcome.err, HasSubstr("some runs failed: 1"));
    EXPECT_EQ(box.must("grep -c '\"mark\":\"failed\"' profile.jsonl"), "1\n");
    EXPECT_EQ(box.read("count"), "xxxxx");
  }
}

TEST(Defaults, ADeathBySignalIsSaidFirst) {
  const Profiled box;
  box.build("int main(void) { raise(SIGSEGV); }");
  EXPECT_THAT(box.run("ulimit -c 0; causal run --- ./app").err,
              StartsWith("causal: warning: the program died of a signal"));
}

TEST(Defaults, ALimitWaitsForTheProgramToSaveItsData) {
  const Profiled box;
  box.build(R"(static volatile int stop;
    static void on_term(int signal) { stop = signal; }
    int main(void) { signal(SIGTERM, on_term); while (!stop) work(0.01, NULL); sleep(6); puts("saved"); })");
  const Outcome outcome = box.run("causal run --duration 1 --- ./app");
  EXPECT_EQ(outcome.out, "saved\n");
  EXPECT_THAT(outcome.err, HasSubstr("waiting for the program to end"));
}

TEST(Defaults, PointsLetsABatchJobFinish) {
  const Profiled box;
  box.build(R"(static void step(void) {} int main(void) { work(6, step); puts("finished"); })");
  EXPECT_THAT(box.run("causal points --- ./app").out, HasSubstr("finished\n"));
}

TEST(Defaults, ASignalArrivesOnceWhoeverItWasSentTo) {
  const Profiled box;
  box.build(R"(static volatile int count;
    static void on_term(int signal) { count += signal == SIGTERM; }
    int main(void) {
      signal(SIGTERM, on_term);
      fclose(fopen("ready", "w"));
      while (!count) work(0.01, NULL);
      work(1, NULL);
      printf("%d\n", count);
    })");
  for (const std::string command : {"run", "heap"}) {
    for (const std::string target : {"-$!", "$!"}) {
      EXPECT_EQ(box.must(fmt::format("rm -f ready; set -m; causal {} --- ./app & "
                                     "until [ -e ready ]; do sleep 0.01; done; kill -TERM -- {}; wait",
                                     command, target)),
                "1\n")
          << command << ' ' << target;
    }
  }
}

constexpr const char* kRequests = R"(
  static void* end_them(void* unused) { COZ_END("r"); COZ_END("r"); return unused; }
  int main(int argc, char** argv) {
    for (int round = 0; round < 600; ++round) {
      if (argc > 1) COZ_BEGIN_ID("r", 1); else COZ_BEGIN("r");
      if (argc > 1) COZ_BEGIN_ID("r", 2); else COZ_BEGIN("r");
      work(0.001, NULL);
      if (argc == 1) end_them(argv); else { COZ_END_ID("r", 2); COZ_END_ID("r", 1); }
    }
  })";

TEST(Defaults, PercentilesAreGivenOnlyWhereRequestsCanBeToldApart) {
  const Profiled box;
  box.build(kRequests);
  EXPECT_THAT(box.run("causal run --- ./app").err, HasSubstr("requests overtake each other: r"));
  EXPECT_THAT(box.must("causal report --json"), Not(HasSubstr("\"p99\"")));
  EXPECT_THAT(box.run("causal run --- ./app ids").err, Not(HasSubstr("overtake")));
}

TEST(Defaults, OneRankOfSeveralIsToldSo) {
  const Profiled box;
  box.build("int main(void) { work(0.3, NULL); }");
  EXPECT_THAT(box.run("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0 causal run --- ./app").err,
              HasSubstr("one rank of a larger job"));
  EXPECT_THAT(box.run("OMPI_COMM_WORLD_SIZE=1 causal run --- ./app").err, Not(HasSubstr("one rank")));
}

}  // namespace
}  // namespace causal::testing
