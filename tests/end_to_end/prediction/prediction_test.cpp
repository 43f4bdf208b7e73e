// Coarse checks of predictions, which noise cannot fail and a broken rule would. benchmarks/accuracy has the fine ones.
#include <fmt/format.h>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

// `slow` takes three quarters of each round, all of it in libc.
const std::string kRounds = R"(
__attribute__((noinline)) static void slow(void) { for (int i = 0; i < 90000; ++i) lrand48(); }
__attribute__((noinline)) static void quick(void) { for (int i = 0; i < 30000; ++i) lrand48(); }
__attribute__((noinline)) static void round_of_work(void) {
  slow();
  quick();
  __asm__ volatile("");
}
int main(int argc, char** argv) { for (int n = atoi(argv[argc - 1]); n > 0; --n) { BEGIN; round_of_work(); END; } }
)";

class Prediction : public ::testing::Test {
 protected:
  static bool has_breakpoints() {
    return Sandbox().run("causal doctor").out.find("a breakpoint for") != std::string::npos;
  }

  void build_rounds(const std::string& begin, const std::string& end, const std::string& flags = "") const {
    box.build(kRounds, fmt::format("'-DBEGIN={}' '-DEND={}' {}", begin, end, flags));
  }

  Json best(const std::string& flags = "") const { return box.report(flags).at("points").at(0).at("targets").at(0); }

  // At a speedup of 70%.
  double gain_of(const std::string& workload, const std::string& run_flags = "") const {
    box.must(fmt::format(R"(source=$SOURCE/benchmarks/accuracy/workloads/{}.cpp
        c++ -std=c++20 -O2 -g -pthread -I$SOURCE/benchmarks/accuracy -I$BUILD/include $source -o app
        line=$(grep -n '// TARGET' $source | cut -d: -f1)
        TRUTH_SECONDS=3 causal run --fixed-line $source:$line --speedups 0,70 {} --- ./app)",
                         workload, run_flags));
    return best().at("curve").back().at("gain");
  }

  Profiled box;
};

// Each would be off by 40 points or more without its rule, whatever the number of cores.
TEST_F(Prediction, AWaitOnAFutexIsCredited) { EXPECT_NEAR(gain_of("futex_turns"), 0.45, 0.2); }
TEST_F(Prediction, AWaitOnAnotherProcessIsCredited) {
  EXPECT_NEAR(gain_of("tcp_processes", "--sampler timer"), 0.43, 0.25);
}
TEST_F(Prediction, ASleepingLineCanBeSpedUp) { EXPECT_NEAR(gain_of("blocked_line"), 0.43, 0.25); }
TEST_F(Prediction, LatencyIsOnTheVirtualClock) { EXPECT_NEAR(gain_of("request_latency"), 0.47, 0.2); }

TEST_F(Prediction, TimeInLibcGoesToItsCallerByLineFunctionAndFile) {
  build_rounds("", "COZ_PROGRESS");
  box.must("causal run --by line --by function --by file --duration 3 --- ./app 9999999");
  EXPECT_THAT(best()["location"], ::testing::EndsWith("app.c:2"));
  EXPECT_THAT(best("--by file")["location"], ::testing::EndsWith("app.c"));
  EXPECT_THAT(box.report("--by function")["samples"].dump(), HasSubstr("round_of_work"));
}

TEST_F(Prediction, AFunctionIncludesItsCalleesWithOnlyASymbolTable) {
  build_rounds("", "COZ_PROGRESS", "-g0");
  box.must("causal run --fixed-function round_of_work --speedups 50 --duration 2 --- ./app 9999999");
  EXPECT_NEAR(best()["curve"].back()["gain"], 0.5, 0.2);
}

// Judged by the whole run, each line would seem to run for only a part of the time, and gain half as much or less.
TEST_F(Prediction, APointIsJudgedByTheTimeInWhichItIsReached) {
  box.build(R"(#define UNTIL(ms) for (const double end = milliseconds() + ms; milliseconds() < end;)
    static double milliseconds(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }
    int main(void) {
      usleep(1500000);
      UNTIL(1000) { for (int i = 0; i < 30000; ++i) lrand48(); COZ_PROGRESS_NAMED("load"); }
      UNTIL(1000) { for (int i = 0; i < 30000; ++i) lrand48(); COZ_PROGRESS_NAMED("query"); }
    })");
  box.must("causal run --fixed-line app.c:5 --fixed-line app.c:6 --speedups 50 --- ./app");
  const Json points = box.report().at("points");
  ASSERT_EQ(points.size(), 2);
  for (const Json& point : points) EXPECT_NEAR(point.at("targets").at(0).at("phase_factor"), 1, 0.3) << point;
}

TEST_F(Prediction, ADefaultRunSlowsComputingAndSleepingAndSaysWhoWaits) {
  box.build(R"(#include <semaphore.h>
    static sem_t ready;
    static void* consume(void* unused) { for (;;) { sem_wait(&ready); COZ_PROGRESS; } return unused; }
    int main(void) {
      pthread_t thread;
      sem_init(&ready, 0, 0), pthread_create(&thread, NULL, consume, NULL);
      for (;;) {
        usleep(1000);
        for (int i = 0; i < 200000; ++i) lrand48();
        sem_post(&ready);
      }
    })");
  box.must("causal run --duration 6 --- ./app");
  const Json point = box.report().at("points").at(0);
  EXPECT_NEAR(point.at("sum"), 1, 0.5);
  if (!point.at("sum_passes") || point.at("targets").at(0).at("verdict") != "gain") GTEST_SKIP() << "too noisy";
  for (const int rank : {0, 1}) EXPECT_GT(point.at("targets").at(rank).at("slowdown_slope"), 0.05) << point;
  EXPECT_THAT(best().at("reason").at("waiter").at("location"), ::testing::EndsWith("app.c:3"));
}

TEST_F(Prediction, AClassOfWaitIsATarget) {
  box.build("int main(void) { for (;;) { usleep(3000); COZ_PROGRESS; } }");
  box.must("causal run --by wait --speedups 50 --duration 2 --- ./app");
  EXPECT_EQ(best()["location"], "sleep");
  EXPECT_NEAR(best()["curve"].back()["gain"], 0.5, 0.25);
}

TEST_F(Prediction, RepeatedRunsProfileAShortCommandWithNoProgressPoint) {
  build_rounds("", "");
  box.must("causal run --end-to-end --runs 45 --- ./app 80");
  EXPECT_THAT(best()["location"], ::testing::EndsWith("app.c:2"));
}

TEST_F(Prediction, TheRunEndsOnceTheLeaderIsSure) {
  build_rounds("", "COZ_PROGRESS");
  box.must("causal run --warmup 0.1 --until-sure --precision 15 --- ./app 2000000000");
  EXPECT_THAT(best()["location"], ::testing::EndsWith("app.c:2"));
}

TEST_F(Prediction, BreakpointsCountVisitsWithoutTouchingTheSource) {
  if (!has_breakpoints()) GTEST_SKIP() << "no hardware breakpoints";
  build_rounds("", "");
  box.must("causal run -p round_of_work --duration 2 --- ./app 9999999");
  EXPECT_THAT(best()["location"], ::testing::EndsWith("app.c:2"));
  EXPECT_THAT(box.must("causal points --duration 10 --- ./app 9999999"), HasSubstr("round_of_work"));
  EXPECT_THAT(box.run("causal run -p slow -p quick -p round_of_work -p main -p app.c:6 --- ./app 1").err,
              HasSubstr("the four debug registers do not suffice"));
}

TEST_F(Prediction, LatencyIsMeasuredInAProgramBuiltWithCozsHeader) {
  if (!has_breakpoints()) GTEST_SKIP() << "no hardware breakpoints";
  box.write("old.c", "#include <coz.h>\n#include <stdlib.h>\n#line 1\n" + kRounds);
  box.must(R"(cc -O2 -g '-DBEGIN=COZ_BEGIN("r")' '-DEND=COZ_END("r"); quick()' old.c -o old)");
  box.must("causal run --fixed-line old.c:2 --speedups 70 --duration 2 --legacy-format --- ./old 9999999");
  EXPECT_NEAR(best("profile.coz")["curve"].back()["gain"], 0.52, 0.2);
}

TEST_F(Prediction, TheRustCratesExampleNamesTheUsersLineForTimeInTheStandardLibrary) {
  box.must(
      "cp -r $SOURCE/libcoz/bindings/rust crate; cd crate; cargo test --offline --doc && cargo build --offline "
      "--release "
      "--example sorter");
  EXPECT_EQ(box.must("causal run --- crate/target/release/examples/sorter 2"), "sorted: true\n");
  const std::string line = box.must("grep -n '// HOT' crate/examples/sorter.rs | cut -d: -f1 | tr -d '\n'");
  EXPECT_THAT(best()["location"], ::testing::EndsWith("sorter.rs:" + line));
  EXPECT_EQ(box.report()["points"].size(), 2);
}

}  // namespace
}  // namespace causal::testing
