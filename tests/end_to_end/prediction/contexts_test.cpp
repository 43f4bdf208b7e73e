// Stacks, and the targets that they make possible: calls, threads, processes, binaries and groups.
#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;

// In each round, `helper` takes six tenths when `big` calls it, and two when `small` does. Line 6 takes the rest.
const std::string kTwoCallers = R"(#define APART __attribute__((noinline)) static
APART void helper(int n) { for (int i = 0; i < n; ++i) lrand48(); }
APART void big(void) { helper(60000); __asm__ volatile(""); }
__attribute__((always_inline)) static inline void small(void) { helper(20000); __asm__ volatile(""); }
APART void rest(void) {
  for (int i = 0; i < 20000; ++i) lrand48();
}
int main(void) { for (;;) {
  big();
  small();
  rest();
  COZ_PROGRESS; } }
)";

// Line 2 sleeps in the main thread, and the visits wait for it. The pool's sleep holds nothing up.
const std::string kPool =
    R"(static void* idle(void* name) { pthread_setname_np(pthread_self(), name); for (;;) usleep(2000); }
static void step(void) { usleep(2000); COZ_PROGRESS; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, idle, "idler-1");
  pthread_create(&thread, NULL, idle, "idler-2");
  for (;;) step();
})";

class Contexts : public ::testing::Test {
 protected:
  // Of a speedup of 80%.
  double gain_with(const std::string& flags, const std::string& command = "./app") const {
    box.must("rm -f profile.jsonl; causal run --speedups 80 --duration 2 " + flags + " --- " + command);
    return box.report().at("points").at(0).at("targets").at(0).at("curve").back().at("gain");
  }

  double share_of(const std::string& kind, const std::string& location) const {
    const Json report = box.report("--by " + kind);
    for (const Json& sample : report.at("samples")) {
      if (sample.at("location").get<std::string>().ends_with(location)) return sample.at("share");
    }
    return 0;
  }

  std::string folded() const { return box.must("causal report --folded stacks > /dev/null; cat stacks"); }

  Profiled box;
};

TEST_F(Contexts, ADefaultRunTellsTheCallersOfAHelperApart) {
  box.build(kTwoCallers);
  box.must("causal run --duration 5 --- ./app");
  const Json line = box.report().at("points").at(0).at("targets").at(0);
  EXPECT_THAT(line["location"], EndsWith("app.c:2"));
  EXPECT_EQ(line.at("callers").at(0).at("frames").at(0).at("function"), "big");
  EXPECT_EQ(line.at("callers").at(1).at("frames").at(0).at("function"), "small");
  EXPECT_NEAR(share_of("call", "app.c:9"), 0.6, 0.15);
  EXPECT_NEAR(share_of("call", "app.c:10"), 0.2, 0.15);
  EXPECT_THAT(folded(), AllOf(HasSubstr(";main;big;helper;"), HasSubstr(";main;small;helper;")));

  // Lines 9 and 3 are one chain. The JSON has both, and the table one row.
  const Json calls = box.report("--by call").at("points").at(0).at("targets");
  const auto call_at = [&](const char* place) {
    return std::ranges::find_if(calls,
                                [&](const Json& call) { return call["location"].get<std::string>().ends_with(place); });
  };
  ASSERT_NE(call_at("app.c:9"), calls.end());
  ASSERT_NE(call_at("app.c:3"), calls.end());
  EXPECT_EQ(call_at("app.c:9")->at("best_gain"), call_at("app.c:3")->at("best_gain"));
  EXPECT_EQ(call_at("app.c:9")->at("callee"), "big");
  EXPECT_EQ(box.must("causal report --by call --top 0 | grep -cE '^ +[0-9]+ +app.c:(3|9) '"), "1\n");
}

TEST_F(Contexts, ACallIncludesAllBeneathIt) {
  box.build(kTwoCallers);
  EXPECT_NEAR(gain_with("--fixed-call app.c:9"), 0.48, 0.14);
  EXPECT_NEAR(gain_with("--fixed-call app.c:10"), 0.16, 0.14);
}

TEST_F(Contexts, AFunctionCanBeLimitedToOneCallerInlinedOrNot) {
  box.build(kTwoCallers);
  EXPECT_NEAR(gain_with("--fixed-function helper --called-from small"), 0.16, 0.14);
  EXPECT_EQ(box.report()["points"][0]["targets"][0]["location"], "helper from small");
  EXPECT_NEAR(gain_with("--fixed-line app.c:2 --called-from big"), 0.48, 0.14);
}

TEST_F(Contexts, TargetsTogetherAreMeasuredAsOne) {
  box.build(kTwoCallers);
  EXPECT_NEAR(gain_with("--fixed-line app.c:6 --fixed-call app.c:9 --together"), 0.64, 0.14);
  // One lies within the other, and counts once.
  EXPECT_NEAR(gain_with("--fixed-call app.c:3 --fixed-call app.c:9 --together"), 0.48, 0.14);
}

TEST_F(Contexts, APoolIsOneThreadAndIsNamedWithoutItsNumbers) {
  box.build(kPool);
  EXPECT_NEAR(gain_with("--fixed-thread main"), 0.8, 0.25);
  EXPECT_NEAR(gain_with("--fixed-thread idler"), 0, 0.25);
  box.must("rm profile.jsonl; causal run --by thread --fixed-speedup 0 --duration 1 --- ./app");
  EXPECT_NEAR(share_of("thread", "app:idler"), 0.67, 0.15);
}

TEST_F(Contexts, AProcessAndABinaryNeedNoDebugInformation) {
  box.build("int main(void) { work(0.05, NULL); }", "-g0 -s && mv app tool");
  box.build("int main(void) { while (system(\"./tool\") == 0) COZ_PROGRESS_NAMED(\"job\"); }");
  box.must("causal run --duration 2 --- ./app");
  EXPECT_GT(share_of("process", "tool"), 0.5);
  EXPECT_GT(share_of("binary", "/tool"), 0.5);

  box.build(kTwoCallers);
  EXPECT_GT(gain_with("--fixed-binary libc"), 0.4);
  EXPECT_NEAR(gain_with("--fixed-process app"), 0.8, 0.15);
}

TEST_F(Contexts, RecursionIsFolded) {
  box.build(R"(__attribute__((noinline)) static void down(int depth) {
    if (depth > 0) down(depth - 1); else work(0.01, NULL);
    __asm__ volatile(""); }
  int main(void) { for (int i = 0; i < 150; ++i) down(i % 50); })");
  box.must("causal run --- ./app");
  EXPECT_THAT(folded(), AllOf(ContainsRegex(";main;down;work [0-9]+"), Not(HasSubstr("down;down;down"))));
}

TEST_F(Contexts, WrongFlagsAreRefusedWithARemedy) {
  box.build(kTwoCallers);
  const auto error = [&](const std::string& flags) {
    return box.run("causal run --duration 1 " + flags + " --- ./app").err;
  };
  EXPECT_THAT(error("--together"), HasSubstr("needs a fixed target"));
  EXPECT_THAT(error("--fixed-call big"), HasSubstr("is not FILE:LINE"));
  EXPECT_THAT(error("--fixed-function big --fixed-function rest --called-from main"), HasSubstr("Add --together"));
  EXPECT_THAT(error("--fixed-function helper --called-from nobody"), HasSubstr("nobody"));
  EXPECT_THAT(error("--fixed-thread nobody"), HasSubstr("nobody"));
}

}  // namespace
}  // namespace causal::testing
