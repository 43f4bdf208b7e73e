// `causal tlb` and `causal split-lock`.
#include "base/files/small_file.h"
#include "fixture.h"

namespace causal::testing {
namespace {

using Tlb = PerfCommandTest;

TEST_F(Tlb, FaultsOfAChildAreGivenToTheirLinesEvenInsideMemset) {
  build("memory");
  const json seen = report("causal tlb --json --- sh -c './memory 1; echo not JSON'");
  const json sites = seen["samples"]["page-faults"]["sites"];
  EXPECT_EQ(sites[0]["location"], line_of("memory", "// touch"));
  EXPECT_NEAR(sites[0]["count"], 256, 2);
  EXPECT_EQ(sites[1]["location"], line_of("memory", "// fill"));
  EXPECT_EQ(sites[1]["via"], "libc.so.6");
  EXPECT_TRUE(contains(seen["samples"]["page-faults"]["mappings"][0]["mapping"], "anonymous"));
  expect_fields_of("tlb-1.json", seen);
}

TEST_F(Tlb, SoftwareEventsDriveTheHitRateAndMissesByLine) {
  build("memory");
  const json seen = report(
      "causal tlb --json -T 4 -e loads=page-faults -e load-misses=minor-faults "
      "-e store-misses=major-faults -e instructions=page-faults --- ./memory 1");
  const json row = seen["total"]["rows"][0];
  EXPECT_NEAR(row["load_hit_rate"], 0, 0.05);
  EXPECT_NEAR(row["misses_per_1000_instructions"], 1000, 50);
  EXPECT_EQ(row["counts"]["loads"]["running"], 1);
  EXPECT_EQ(seen["samples"]["load-misses"]["sites"][0]["location"], line_of("memory", "// touch"));
  EXPECT_NEAR(seen["samples"]["load-misses"]["sites"][0]["count"], 256, 32);
}

TEST_F(Tlb, MissesHaveAValueOrAReason) {
  const json row = report("causal tlb --json --- true")["total"]["rows"][0];
  EXPECT_NE(row["counts"]["load-misses"]["value"].is_null(), row["counts"]["load-misses"]["unavailable"].is_null());
  EXPECT_TRUE(obstacle("cycles").empty() || row["load_hit_rate"].is_null());
}

TEST_F(Tlb, IntervalsAddUpToTheTotal) {
  build("memory");
  const json seen = report("causal tlb --json -i 10 --- ./memory 8 50");
  double sum = 0;
  for (const json& interval : seen["intervals"])
    sum += interval["rows"][0]["counts"]["minor-faults"]["value"].get<double>();
  EXPECT_GT(sum, 0);
  EXPECT_EQ(sum, seen["total"]["rows"][0]["counts"]["minor-faults"]["value"]);
}

TEST_F(Tlb, ARunningProcessShowsItsLargeMappingsAndIsLeftRunning) {
  build("memory");
  const json seen = report(
      "./memory 16 100000 & until grep -q 'S (sleeping)' /proc/$!/status && "
      "[ $(cut -d' ' -f2 /proc/$!/statm) -gt 6000 ]; do sleep 0.01; done; "
      "causal tlb --json -d 0.05 -p $! && kill $!");
  EXPECT_GE(seen["huge_pages"]["mappings"][0]["resident_bytes"], 16 << 20);
}

TEST_F(Tlb, CpusAreWatchedOrTheSettingThatForbidsItIsNamed) {
  const Outcome outcome = box_.run("causal tlb --json -a --- true");
  if (outcome.status == 0) {
    EXPECT_GT(json::parse(outcome.out)["total"]["rows"].back()["counts"]["minor-faults"]["value"], 10);
  } else {
    EXPECT_TRUE(contains(outcome.err, "perf_event_paranoid")) << outcome.err;
  }
}

TEST_F(Tlb, TheTrialTurnsHugePagesOffForOneSideOnly) {
  if (contains(box_.run("causal tlb --try-huge-pages -r 1 --- true").err, "turned off")) GTEST_SKIP();
  const json seen = report(
      "causal tlb --try-huge-pages -r 2 --json --- sh -c "
      "'echo $(grep THP_enabled /proc/$$/status | cut -f2) $GLIBC_TUNABLES >>log'");
  EXPECT_EQ(seen["results"][1]["command"], "with huge pages");
  EXPECT_EQ(box_.must("sort -u log"), "0\n1 glibc.malloc.hugetlb=1\n");
}

TEST_F(Tlb, TheProgramsStatusPassesThroughAndBadTargetsAreRefused) {
  EXPECT_EQ(box_.run("causal tlb --- sh -c 'exit 7'").status, 7);
  EXPECT_EQ(box_.run("causal tlb -d 0.02 --- sleep 100").status, 0);
  expect_refusal("causal tlb", 2, "nothing to watch");
  expect_refusal("causal tlb -C 60000", 2, "online CPUs");
  expect_refusal("causal tlb -p 1,x", 2, "not a list of ids");
  expect_refusal("causal tlb -p 2147483647", 1, "no process");
  expect_refusal("causal tlb -e cats=cycles --- true", 2, "ROLE=EVENT");
}

#if defined(__x86_64__)

class SplitLock : public PerfCommandTest {
 protected:
  void SetUp() override {
    PerfCommandTest::SetUp();
    build("locks", "-fomit-frame-pointer");
  }

  json search(const std::string& arguments) const {
    return report("causal split-lock --json --method timer " + arguments);
  }

  // Where split locks are trapped or throttled, the time goes to the kernel, or the program dies. A virtual machine's
  // host may stop a whole CPU for seconds at each one, so there they are taken only on request.
  bool runs_split_locks() const {
    const bool is_virtual = contains(read_small_file("/proc/cpuinfo"), " hypervisor");
    if (is_virtual && std::getenv("CAUSAL_TEST_SPLIT_LOCKS") == nullptr) return false;
    const json mode = search("--- true")["policy"]["mode"];
    return mode == "undetected" || mode == "off";
  }
};

TEST_F(SplitLock, EachKindIsFoundAtTwoPercentOfARun) {
  if (!runs_split_locks()) GTEST_SKIP();
  for (const std::string kind : {"add", "xchg", "cmpxchg"}) {
    const json seen = search("-g --- ./locks " + kind + " 62 2 400");
    ASSERT_EQ(seen["sites"].size(), 1U) << kind << seen;
    const json site = seen["sites"][0];
    EXPECT_EQ(site["location"], line_of("locks", "ACCESS(" + kind + ","));
    EXPECT_EQ(site["function"], kind);
    EXPECT_EQ(site["operands"][0]["variable"], "lines+62");
    EXPECT_EQ(site["operands"][0]["line_offset"], 62);
    EXPECT_EQ(site["chains"][0]["callers"][0]["location"], line_of("locks", "// call"));
  }
}

TEST_F(SplitLock, AlignedLocksAndUnlockedAccessesAreNeverAccused) {
  for (const std::string innocent : {"add 0", "add 28", "add 56", "xchg 0", "cmpxchg 8", "unlocked 62", "overwritten 0",
                                     "skipped 62", "disguised 62"}) {
    const json seen = search("--fail-if-found --- ./locks " + innocent + " 100 60");
    EXPECT_GT(seen["samples"], 30) << innocent;
    EXPECT_EQ(seen["found"], false) << innocent;
  }
}

TEST_F(SplitLock, ABreakpointSettlesWhatTheRegistersCannot) {
  if (!runs_split_locks() || !std::filesystem::exists("/sys/bus/event_source/devices/breakpoint")) GTEST_SKIP();
  for (const std::string kind : {"joined", "overwritten"}) {
    const json seen = search("--- ./locks " + kind + " 60 5 400");
    EXPECT_EQ(seen["found"], true) << kind;
    EXPECT_EQ(seen["sites"][0]["operands"][0]["variable"], "lines+60") << kind;
  }
}

TEST_F(SplitLock, TheGateTripsAndTheSelfTestPasses) {
  if (!runs_split_locks()) GTEST_SKIP();
  const Outcome gate = box_.run("causal split-lock --fail-if-found -v -i 50 --- ./locks add 62 10 200");
  EXPECT_EQ(gate.status, 3);
  EXPECT_TRUE(contains(gate.out, "kernel policy: ") && contains(gate.out, "lock add of 8 bytes")) << gate.out;
  EXPECT_TRUE(contains(box_.run("causal split-lock --test").err, "self-test passed"));
}

TEST_F(SplitLock, ASoftwareEventDrivesCountsSitesAndChains) {
  build("memory", "-O0");
  const json seen = report("causal split-lock --json -g -e page-faults -T 2 -i 10 --- ./memory 1");
  EXPECT_EQ(seen["method"], "counter");
  EXPECT_NEAR(seen["total"]["rows"][0]["count"]["value"], 2 * seen["samples"].get<double>(), 16);
  EXPECT_EQ(seen["sites"][0]["location"], line_of("memory", "// touch"));
  EXPECT_EQ(seen["sites"][0]["mode"], "user");
  EXPECT_TRUE(contains(seen["sites"][0]["chains"][0]["callers"][0]["binary"], "libc"));
}

TEST_F(SplitLock, AFindingHasItsLineOperandAndCallerAndTripsTheGate) {
  // The access faults before it can lock the bus, and the fault stands in for the processor's event.
  const Outcome outcome = box_.run(
      "ulimit -c 0; causal split-lock --json -g -e page-faults -T 1 --fail-if-found --- ./locks add forbidden 100 "
      "1000");
  EXPECT_EQ(outcome.status, 3);
  json seen = json::parse(outcome.out);
  const auto has_operand = [](const json& site) { return !site["operands"].empty(); };
  const auto site = std::find_if(seen["sites"].begin(), seen["sites"].end(), has_operand);
  ASSERT_NE(site, seen["sites"].end());
  EXPECT_EQ((*site)["location"], line_of("locks", "ACCESS(add,"));
  EXPECT_EQ((*site)["operands"][0]["line_offset"], 62);
  EXPECT_EQ((*site)["chains"][0]["callers"][0]["location"], line_of("locks", "// call"));
  seen["sites"] = json::array({*site});
  seen["total"] = search("--- true")["total"];
  expect_fields_of("split-lock-1.json", seen);
}

TEST_F(SplitLock, EitherPartOfTheChainsCanBeLeftOut) {
  build("memory");
  const auto chains = [&](const std::string& flags) {
    return report("causal split-lock --json -e page-faults -T 2 " + flags + " --- ./memory 1")["sites"][0]["chains"];
  };
  EXPECT_GE(chains("-g --no-kernel-callchain")[0]["callers"].size(), 3U);
  EXPECT_TRUE(chains("-g --no-user-callchain").empty());
  expect_refusal("causal split-lock --no-user-callchain --- true", 2, "Add -g");
}

TEST_F(SplitLock, TheThreadsOfACommandHaveEstimatesThatAddUp) {
  build("memory");
  const json rows =
      report("causal split-lock --json -e page-faults -T 1 --- sh -c './memory 1; ./memory 2; :'")["total"]["rows"];
  ASSERT_EQ(rows.size(), 4U);
  double sum = 0;
  for (std::size_t thread = 0; thread < 3; ++thread) {
    EXPECT_EQ(rows[thread]["count"]["scaled"], true);
    sum += rows[thread]["count"]["value"].get<double>();
  }
  EXPECT_EQ(rows[3]["count"]["value"], sum);
}

TEST_F(SplitLock, ALimitOnSamplesEndsTheWatch) {
  build("memory");
  EXPECT_EQ(report("causal split-lock --json -e page-faults -T 1 -N 20 --- ./memory 1 1000000")["samples"], 20);
  expect_refusal("causal split-lock -N 0 --- true", 2, "--exit-N cannot be 0");
}

TEST_F(SplitLock, NotesCanBeLeftOutAndOurOwnUsageShown) {
  EXPECT_TRUE(contains(box_.must("causal split-lock --method timer --- true"), "note: "));
  const Outcome outcome = box_.run("causal split-lock --method timer -q --usage-self 10 --- sleep 0.1");
  EXPECT_FALSE(contains(outcome.out, "note: ")) << outcome.out;
  EXPECT_TRUE(contains(outcome.err, "% of a core in user mode")) << outcome.err;
}

TEST_F(SplitLock, TheTimerRefusesToSpeakForGuests) {
  expect_refusal("causal split-lock --method timer -G --- true", 1, "cannot see into guests");
}

#endif

}  // namespace
}  // namespace causal::testing
