#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

class HeapCommand : public ::testing::Test {
 protected:
  // Lines of the programs are known by their SITE comments.
  void build(const std::string& program, const std::string& flags = "", const std::string& output = "app") {
    source_ = "$SOURCE/tests/end_to_end/heap/programs/" + program;
    box.must(fmt::format("{} -O1 -g -pthread -I$BUILD/include {} {} -o {}", program.ends_with(".c") ? "cc" : "c++",
                         source_, flags, output));
  }

  Outcome record(const std::string& arguments) {
    Outcome outcome = box.run("causal heap " + arguments);
    read_report();
    return outcome;
  }

  void read_report() { report = Json::parse(box.must("causal report --json -i causal.heap")); }

  Json snapshot(const std::string& name, const Json& process = nullptr) const {
    for (const Json& candidate : report["snapshots"]) {
      if (candidate["name"] == name && candidate["process"] == (process.is_null() ? report["main_process"] : process))
        return candidate;
    }
    throw std::runtime_error("no snapshot " + name);
  }

  std::string location(const std::string& marker) const {
    return box.must(fmt::format("printf %s:%s {0} $(grep -nw 'SITE {1}' {0} | cut -d: -f1)", source_, marker));
  }

  Json site(const Json& snapshot, const std::string& marker) const {
    const std::string wanted = location(marker);
    for (const Json& candidate : snapshot["sites"]) {
      if (candidate["location"] == wanted) return candidate;
    }
    return nullptr;
  }

  std::string folded(const std::string& at) const {
    return box.must("causal report -i causal.heap --folded /dev/stdout --at " + at + " | cat");
  }

  Sandbox box;
  Json report;

 private:
  std::string source_;
};

TEST_F(HeapCommand, StacksThatRecurAreStillToldApartToTheByte) {
  for (const std::string flags : {"-fomit-frame-pointer", "-fno-omit-frame-pointer"}) {
    build("recurring.c", flags);
    box.must("rm -f causal.heap");
    ASSERT_EQ(record("--- ./app").status, 0);
    const std::string stacks = folded("exit");
    for (const std::string expected : {"main;left;leaf 10000\n", "main;right;leaf 20000\n",
                                       "main;further;padded;leaf 30000\n", "main;further;right;padded;leaf 40000\n"})
      EXPECT_THAT(stacks, HasSubstr(expected)) << flags;
  }
}

class HeapOverAllocator : public HeapCommand, public ::testing::WithParamInterface<std::string> {};

TEST_P(HeapOverAllocator, CountsEveryRouteToTheByte) {
  const std::map<std::string, std::string> flags{
      {"glibc", "-no-pie"}, {"jemalloc", "-ljemalloc"}, {"tcmalloc", "-ltcmalloc_minimal"}};
  build("family.cpp", flags.at(GetParam()));
  ASSERT_EQ(record("--- ./app").status, 0);
  EXPECT_EQ(report["processes"][0]["allocator"], GetParam());
  EXPECT_EQ(report["notes"], Json::array());

  const Json full = snapshot("full"), exit = snapshot("exit");
  const std::map<std::string, int> sizes{{"malloc", 101},
                                         {"calloc", 102},
                                         {"realloc", 103},
                                         {"reallocarray", 104},
                                         {"posix_memalign", 105},
                                         {"aligned_alloc", 128},
                                         {"memalign", 107},
                                         {"valloc", 108},
                                         {"empty", 0},
                                         {"new", 109},
                                         {"new_array", 110},
                                         {"new_nothrow", 111},
                                         {"new_aligned", 512},
                                         {"new_aligned_array", 768},
                                         {"vector", 112}};
  for (const auto& [marker, size] : sizes) {
    Json live = site(full, marker), freed = site(exit, marker);
    const int replaced = marker == "realloc" ? 1 : 0;
    EXPECT_EQ(live["live_bytes"], size) << marker;
    EXPECT_EQ(live["live_blocks"], 1) << marker;
    EXPECT_GE(live["live_usable_bytes"], size) << marker;
    EXPECT_EQ(freed["live_blocks"], 0) << marker;
    EXPECT_EQ(freed["allocated_bytes"], size + replaced) << marker;
    EXPECT_EQ(freed["allocated_blocks"], 1 + replaced) << marker;
  }
  EXPECT_EQ(site(exit, "inlined")["live_bytes"], 113);
  EXPECT_GE(full["allocator"]["in_use_bytes"], full["live_bytes"]);
  EXPECT_GT(full["allocator"]["attributed"], 0);
  EXPECT_GT(full["resident_bytes"], 0);
  EXPECT_THAT(folded("exit"), HasSubstr(";main;inlined_helper 113\n"));
}

INSTANTIATE_TEST_SUITE_P(Each, HeapOverAllocator, ::testing::Values("glibc", "jemalloc", "tcmalloc"),
                         [](const auto& test) { return test.param; });

TEST_F(HeapCommand, CatchesABriefPeakAndCountsNothingOfItsOwn) {
  build("phases.c", "-Wall -Wextra -pedantic -Werror");
  EXPECT_EQ(box.run("./app").status, 7);
  EXPECT_EQ(record("--interval 60000 --- ./app").status, 7);
  EXPECT_EQ(snapshot("first")["live_bytes"], 1000);
  EXPECT_EQ(snapshot("peak")["live_bytes"], 5001000);
  EXPECT_EQ(site(snapshot("peak"), "late"), nullptr);
  EXPECT_EQ(snapshot("exit")["live_bytes"], 4000);
  EXPECT_EQ(snapshot("exit")["allocated_blocks"], 32);
  EXPECT_EQ(report["snapshots"].back()["time"], 7000000000000);
  EXPECT_THAT(box.must("causal report -i causal.heap --diff first second"),
              HasSubstr("+30  +2.93 KiB  " + location("late")));
  EXPECT_THAT(box.must("causal report -i causal.heap --at peak"),
              HasSubstr("100.0%  " + location("spike") + ":10  main"));
}

TEST_F(HeapCommand, LosesNothingWhenTheProgramIsKilled) {
  build("phases.c");
  const Outcome outcome = record("--- ./app killed");
  EXPECT_EQ(outcome.status, 128 + SIGKILL);
  EXPECT_THAT(outcome.err, ::testing::StartsWith("causal: The program died of SIGKILL"));
  EXPECT_THAT(report["notes"][0].dump(), HasSubstr("died of SIGKILL"));
  EXPECT_EQ(snapshot("peak")["live_bytes"], 5001000);
  EXPECT_EQ(snapshot("exit")["live_bytes"], 4000);
}

TEST_F(HeapCommand, TakesASnapshotFromOutsideWhichSurvivesTheRecordersDeath) {
  build("phases.c");
  const Outcome outcome = box.run(R"(
    causal heap --- ./app waits & recorder=$!
    until [ -e waiting ]; do sleep 0.01; done
    causal heap --snapshot asked
    causal heap --- true
    kill -KILL $recorder; wait; rm waiting
    until [ -e finished ]; do sleep 0.01; done
    causal heap --snapshot late)");
  EXPECT_THAT(outcome.err, HasSubstr("another run is writing causal.heap"));
  EXPECT_THAT(outcome.err, HasSubstr("no run that is writing causal.heap answers"));
  read_report();
  EXPECT_EQ(site(snapshot("asked"), "late")["live_bytes"], 3000);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("The file has no end"));
}

TEST_F(HeapCommand, FollowsThreadsAndForkedChildren) {
  build("threads.c");
  ASSERT_EQ(record("--interval 1 --- ./app").status, 0);
  Json worker = site(snapshot("exit"), "worker");
  EXPECT_EQ(worker["live_bytes"], 4 * 2000 * 24);
  EXPECT_EQ(worker["allocated_blocks"], 20 * 4 * 2000);
  EXPECT_EQ(site(snapshot("exit"), "parent")["live_blocks"], 20);
  ASSERT_EQ(report["processes"].size(), 21U);
  for (int process = 0; process < 21; ++process) {
    if (process == report["main_process"]) continue;
    EXPECT_EQ(snapshot("exit", process)["live_bytes"], 77);
  }
}

TEST_F(HeapCommand, FollowsAProgramThatAScriptExecutes) {
  build("phases.c");
  EXPECT_EQ(record("--- sh -c './app; exec ./app'").status, 7);
  int runs = 0;
  for (const Json& process : report["processes"]) runs += process["peak_bytes"] == 5001000;
  EXPECT_EQ(runs, 2);
}

TEST_F(HeapCommand, TellsApartCxxPluginsThatACProgramLoadsInTurn) {
  build("plugin_host.c");
  build("plugin.cpp", "-shared -fPIC", "first.so");
  build("plugin.cpp", "-shared -fPIC -DSECOND", "second.so");
  ASSERT_EQ(record("--- ./app ./first.so ./second.so ./first.so ./second.so").status, 0);
  EXPECT_EQ(site(snapshot("exit"), "first")["live_bytes"], 2 * 201);
  EXPECT_EQ(site(snapshot("exit"), "second")["live_bytes"], 2 * 202);
}

TEST_F(HeapCommand, LeavesAPluginOfACProgramItsOwnOperatorNew) {
  build("plugin_host.c");
  build("own_new.cpp", "-shared -fPIC", "own.so");
  ASSERT_EQ(record("--- ./app ./own.so").status, 0);
  EXPECT_EQ(site(snapshot("exit"), "own")["live_bytes"], 203);
}

TEST_F(HeapCommand, StartsUnderALockOfLibcs) {
  build("early_locale.c", "-shared -fPIC -DLIBRARY", "early.so");
  build("early_locale.c", "-Wl,--no-as-needed ./early.so");
  EXPECT_EQ(box.run("timeout -k 1 20 causal heap --- ./app").status, 0);
}

TEST_F(HeapCommand, RunsUnderAFilterThatKillsAndUnderTightLimits) {
  build("strict_filter.c", "", "filter");
  build("server.c");
  for (const std::string prefix : {"./filter", "ulimit -v 150000;", "ulimit -f 10000;"}) {
    box.must("rm -f causal.heap; " + prefix + " causal heap --- ./app worker");
    read_report();
    EXPECT_EQ(site(snapshot("exit"), "held")["live_bytes"], 3000000) << prefix;
  }
}

TEST_F(HeapCommand, RecordsAWorkerThatIsForkedWithNoRightsAndNoDescriptors) {
  build("server.c");
  ASSERT_EQ(record("--- ./app confine worker").status, 0);
  EXPECT_EQ(site(snapshot("exit"), "held")["live_bytes"], 3000000);
  EXPECT_EQ(report["notes"], Json::array());
}

TEST_F(HeapCommand, FollowsADaemonButNotAHelperThatWasLeftBehind) {
  build("server.c");
  for (const std::string command : {"./app daemon pause", "./app daemon exec", "sh -c './app pause &'"}) {
    ASSERT_EQ(record("--- " + command).status, 0);
    EXPECT_EQ(site(snapshot("exit"), "held")["live_bytes"], 3000000) << command;
  }
  EXPECT_THAT(box.run("timeout -s KILL 20 causal heap --- ./app helper; kill $(cat helper)").err,
              HasSubstr("peaked at"));
}

TEST_F(HeapCommand, KeepsTheEarlierRecordingUntilTheNewOneIsWhole) {
  build("phases.c");
  record("--- ./app");
  box.must("chmod 600 causal.heap");
  const std::string earlier = box.read("causal.heap");
  EXPECT_THAT(box.run("causal heap --- ls --no-such-option").err, HasSubstr("this one is in causal.heap.new"));
  EXPECT_EQ(box.read("causal.heap"), earlier);

  box.must(R"(
    causal heap --- ./app waits &
    until [ -e waiting ]; do sleep 0.01; done
    cp causal.heap meanwhile
    causal heap --snapshot asked && causal report -i causal.heap --at asked; status=$?
    rm waiting; wait; exit $status)");
  EXPECT_EQ(box.read("meanwhile"), earlier);
  EXPECT_EQ(box.must("stat -c '%n %a' causal.heap*"), "causal.heap 600\n");
  read_report();
  EXPECT_EQ(site(snapshot("asked"), "late")["live_bytes"], 3000);
}

TEST_F(HeapCommand, WalksFibresAndSignalHandlers) {
  build("odd_stacks.c", "-O0");
  ASSERT_EQ(record("--- ./app").status, 0);
  EXPECT_THAT(folded("exit"), HasSubstr("on_fibre;allocate 301\n"));
  EXPECT_THAT(folded("exit"), ::testing::ContainsRegex(";main;[^\n]*;on_signal;allocate 302\n"));
}

#if defined(__x86_64__)
TEST_F(HeapCommand, FallsBackOnLibunwindWithoutTakingADescriptor) {
  build("odd_stacks.c", "-O0");
  EXPECT_EQ(record("--- ./app").out, box.must("./app"));
  EXPECT_THAT(folded("exit"), HasSubstr(";main;beneath_rbx_frame;allocate 304\n"));
}

TEST_F(HeapCommand, FollowsFramePointersWhereThereAreNoUnwindTables) {
  build("odd_stacks.c", "-O0 -fno-asynchronous-unwind-tables");
  ASSERT_EQ(record("--- ./app").status, 0);
  EXPECT_THAT(folded("exit"), HasSubstr(";main;ordinary;allocate 303\n"));
}
#endif

TEST_F(HeapCommand, EstimatesFromSamples) {
  build("many_blocks.c");
  ASSERT_EQ(record("--sample 4096 --- ./app").status, 0);
  Json kept = site(snapshot("exit"), "kept"), temporary = site(snapshot("exit"), "temporary");
  // About 2,500 samples, so the deviation is 2%, and these bounds are over seven of them away.
  EXPECT_NEAR(kept["live_bytes"].get<double>(), 10e6, 1.5e6);
  EXPECT_NEAR(kept["live_blocks"].get<double>(), 200e3, 30e3);
  EXPECT_NEAR(kept["live_bytes_high"].get<double>() - kept["live_bytes_low"].get<double>(), 0.79e6, 0.1e6);
  EXPECT_NEAR(temporary["allocated_bytes"].get<double>(), 60e6, 4e6);
  EXPECT_EQ(temporary["live_bytes"], 0);
  EXPECT_EQ(site(snapshot("exit"), "large")["live_bytes_low"], 10000000);
}

TEST_F(HeapCommand, SaysWhenTheAllocatorCannotBeSeen) {
  build("own_malloc.c");
  EXPECT_THAT(record("--- ./app").err, HasSubstr("has a malloc of its own"));
  EXPECT_THAT(box.must("causal report -i causal.heap"), HasSubstr("has a malloc of its own"));
  build("many_blocks.c", "-static");
  EXPECT_THAT(box.run("causal heap --- ./app").err, HasSubstr("statically linked"));
}

TEST_F(HeapCommand, RefusesBadRequestsAndKeepsOtherFiles) {
  box.write("notes.txt", "precious");
  EXPECT_THAT(box.run("causal heap -o notes.txt --- true").err, HasSubstr("is not a heap file"));
  EXPECT_EQ(box.read("notes.txt"), "precious");
  for (const char* arguments : {"", "--sample 0 --- true", "--interval 0 --- true", "--snapshot a --- true"}) {
    EXPECT_EQ(box.run(std::string("causal heap ") + arguments).status, 2) << arguments;
  }
  const Outcome full = box.run("causal heap -o /dev/full --- echo ran");
  EXPECT_EQ(full.out, "ran\n");
  EXPECT_THAT(full.err, HasSubstr("cannot write /dev/full"));

  box.must("causal heap --- ls");
  EXPECT_EQ(box.run("causal heap --- ./missing").status, 127);
  for (const std::string option : {"--pprof ", "--folded "}) {
    const std::string command = "causal report -i causal.heap " + option;
    for (const char* other : {"causal.heap", "notes.txt"})
      EXPECT_THAT(box.run(command + other).err, HasSubstr("left as it is")) << option << other;
    box.must(fmt::format("rm -f export; {0} export && {0} export", command));
  }
  EXPECT_EQ(box.read("notes.txt"), "precious");
  EXPECT_THAT(box.run("causal report -i causal.heap --at nowhere").err, HasSubstr("Choose from"));
  EXPECT_THAT(box.run("causal report -i notes.txt --at peak").err, HasSubstr("need a heap file"));
}

TEST_F(HeapCommand, InjectsALibraryThatNeedsOnlyLibcAndNoDynamicTls) {
  EXPECT_EQ(box.must("objdump -p $BUILD/lib/libcausal-heap.so | awk '/NEEDED/ && !/ld-linux/ {print $2}'"),
            "libc.so.6\n");
  EXPECT_THAT(box.must("nm -D $BUILD/lib/libcausal-heap.so"),
              Not(::testing::ContainsRegex("__tls_get_addr|_Unwind_|_ZN")));
}

}  // namespace
}  // namespace causal::testing
