// `causal run` on each rank of an MPI job.
#include <unistd.h>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

// `finish` asks the job to end, and waits for it. `launcher_of` gives the process of a rank's launcher.
const std::string kJobTools =
    R"(export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
rm -f profile.jsonl; head -c 24 /dev/zero >board
finish() { printf '\1' | dd of=board bs=1 seek=8 conv=notrunc status=none; wait $job; }
soon() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.05; done; echo "never: $1" >&2; finish; exit 9; }
has() { (($(grep -cs "$2" profile.jsonl || :) + 0 >= $1)); }
launcher_of() {
  for process in /proc/[0-9]*; do
    [[ $process/cwd -ef . && $process/exe -ef $BUILD/bin/causal ]] &&
      grep -qzx "OMPI_COMM_WORLD_RANK=$1" $process/environ && echo ${process##*/}
  done
}
)";

class Jobs : public ::testing::Test, public Profiled {
 protected:
  void build_with(const std::string& mpi) const {
    must("mpicc." + mpi + " -O2 -g -I$BUILD/include $SOURCE/benchmarks/ranks/patterns.c -o patterns");
  }

  Outcome during(const std::string& start, const std::string& then) const {
    return run(kJobTools + start + " & job=$!\n" + then + "\nfinish");
  }

  // The line that the last rank alone runs.
  Json slow_line() const {
    const std::string number = must("grep -n '// halo$' $SOURCE/benchmarks/ranks/patterns.c | cut -d: -f1");
    const Json all = report();
    for (const Json& target : all.at("points").at(0).at("targets")) {
      if (target.at("line") == std::stoi(number)) return target;
    }
    return {};
  }
};

class EachMpi : public Jobs, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Debian, EachMpi, ::testing::Values("openmpi", "mpich"), [](auto& test) { return test.param; });

TEST_P(EachMpi, WritesOneProfileInWhichWaitingIsNoWork) {
  build_with(GetParam());
  const Outcome outcome =
      during("mpirun." + GetParam() + " -n 2 causal run --- ./patterns halo board", "soon 'has 15 relative'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json all = report();
  ASSERT_EQ(all.at("runs").size(), 1);
  EXPECT_EQ(all["runs"][0].at("ranks"), 2);
  EXPECT_TRUE(all.at("points").at(0).contains("control"));
  EXPECT_GT(slow_line().at("sample_share"), 0);
  EXPECT_THAT(must("causal report --by thread --top 0"), HasSubstr("rank 1:patterns:main"));
  for (const Json& sample : all.at("samples")) {
    const bool waits = sample.at("function") == "halo" && sample.at("share") > 0.02;
    if (waits) {
      const std::string location = sample.at("location");
      EXPECT_THAT(must("sed -n " + location.substr(location.rfind(':') + 1) + "p $SOURCE/benchmarks/ranks/patterns.c"),
                  HasSubstr("WORK("));
    }
  }
}

TEST_P(EachMpi, AJobOfWhichOnlySomeRanksAreProfiledRunsAsItShould) {
  build_with(GetParam());
  const std::string plain = "./patterns halo board";
  const std::string profiled = "causal run --- " + plain;
  const std::string first = "mpirun." + GetParam() + " -n 1 ";
  const std::string starts[] = {first + profiled + " : -n 1 " + plain, first + plain + " : -n 1 " + profiled};
  for (const std::string& start : starts) {
    const Outcome outcome = during(start, "soon '(($(od -An -j16 -td8 board) > 30))'");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err + read("profile.jsonl"),
                HasSubstr(start.ends_with(profiled) ? "did not learn where" : "did not join the profile: 1"));
  }
}

TEST_P(EachMpi, HostsMayHaveAnyClocks) {
  const std::string hosts = "$SOURCE/benchmarks/ranks/hosts.sh 2 none ";
  if (geteuid() != 0 || run(hosts + "unshare --time true").status != 0)
    GTEST_SKIP() << "namespaces are not allowed here";
  build_with(GetParam());
  const Outcome outcome =
      during(hosts + "mpirun." + GetParam() + " -host 10.9.0.1,10.9.0.2 -n 2 causal run --- ./patterns halo board",
             "soon 'has 16 working'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(slow_line().contains("slowdown_slope"));
}

TEST_F(Jobs, ATargetMayBeOnOneRank) {
  build_with("openmpi");
  const Outcome outcome =
      during("mpirun.openmpi -n 2 causal run --rank 0 --- ./patterns halo board", "soon 'has 16 working'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(slow_line().is_null());
  EXPECT_THAT(during("mpirun.openmpi -n 2 causal run --rank 2 --- ./patterns halo board", "").err,
              HasSubstr("the job has no rank 2"));
  EXPECT_EQ(run("causal run --rank 0 --- true").status, 2);
}

TEST_F(Jobs, ALauncherThatStallsOrDiesLeavesTheJobRunningAndTheProfileWhole) {
  build_with("openmpi");
  const Outcome outcome = during("mpirun.openmpi -n 2 causal run --- ./patterns halo board", R"sh(
    soon 'has 16 working'; second=$(launcher_of 1)
    kill -STOP $second; soon 'has 1 rank-missing'; so_far=$(grep -c slowdown profile.jsonl)
    kill -CONT $second; soon "has $((so_far + 4)) slowdown"
    kill -KILL $second; soon 'has 1 lost-ranks'
    steps=$(od -An -j16 -td8 board); soon "((\$(od -An -j16 -td8 board) > $steps + 10))")sh");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(notes(), HasSubstr("the launcher of some rank did not answer"));
  EXPECT_THAT(notes(), HasSubstr("the profile ended early"));
  EXPECT_TRUE(slow_line().contains("slowdown_slope"));
}

TEST_F(Jobs, AJobEndsEvenIfItsLeaderStallsForGood) {
  build_with("openmpi");
  const Outcome outcome = run(kJobTools + R"(mpirun.openmpi -n 2 causal run --- ./patterns halo board & job=$!
    soon 'has 4 slowdown'; leader=$(launcher_of 0); kill -STOP $leader
    for process in /proc/[0-9]*; do [[ $process/exe -ef patterns ]] && soon "! grep -q perf_event $process/maps"; done
    finish; status=$?; kill -KILL $leader; exit $status)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace
}  // namespace causal::testing
