// `causal serve` and `causal attach`.
#include <unistd.h>

#include <set>

#include "end_to_end/profiled.h"

namespace causal::testing {
namespace {

// One thread only computes, and so comes to no wrapper. A child is forked when SIGUSR1 arrives.
constexpr const char* kService = R"(
static volatile sig_atomic_t must_fork;
static void on_signal(int number) { must_fork = number; }
static void* compute(void* unused) { for (;;) __asm__ volatile(""); return unused; }
static void in_child(void) { for (;;) __asm__ volatile(""); }
static void fork_if_asked(void) { if (must_fork && (must_fork = 0, fork() == 0)) alarm(20), in_child(); }
int main(void) {
  pthread_t thread;
  signal(SIGUSR1, on_signal);
  pthread_create(&thread, 0, compute, 0);
  fclose(fopen("ready", "w"));
  work(200, fork_if_asked);
}
)";

// `soon` waits for a command to succeed. Whatever is started in the background is killed at the end, with its children.
const std::string kTools = R"(set -m; trap 'for job in $(jobs -p); do kill -KILL -$job; done' EXIT
soon() { for _ in $(seq 600); do eval "$1" && return; sleep 0.05; done; echo "never: $1" >&2; exit 9; }
is_sampled() { grep -q perf_event /proc/$1/maps || grep -q . /proc/$1/timers; }
)";

class Services : public ::testing::Test, public Profiled {
 protected:
  Outcome serving(const std::string& start, const std::string& then) const {
    return run(kTools + start + " & service=$!\nsoon 'test -e ready'\n" + then);
  }

  std::set<std::string> sampled_functions(const std::string& flags = "") const {
    std::set<std::string> names;
    const Json all = report(flags);
    for (const Json& sample : all.at("samples")) names.insert(sample.at("function").get<std::string>());
    return names;
  }
};

TEST_F(Services, ServeBecomesTheProgramAndLeavesItDormant) {
  build(kService);
  const Outcome outcome = serving("causal serve --- ./app", R"(cat /proc/$service/comm; ls /proc/$service/task | wc -l
    sleep 0.3; is_sampled $service || echo dormant; causal serve --- sh -c 'exit 7')");
  EXPECT_EQ(outcome.out, "app\n2\ndormant\n");
  EXPECT_EQ(outcome.status, 7);
}

TEST_F(Services, EachAttachFindsTheThreadsThatRunAndLetsThemGo) {
  build(kService);
  const Outcome outcome = serving("LD_PRELOAD=$BUILD/lib/libcoz.so CAUSAL_SERVE=1 ./app", R"(
    for sampler in auto timer auto; do
      causal attach $service --duration 1 --max-slowdown 50 --sampler $sampler -o $sampler.jsonl || exit
      soon "! is_sampled $service"
    done; kill -0 $service)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(hot_line()));
  EXPECT_THAT(outcome.out, HasSubstr("The profile cost"));
  for (const char* sampler : {"auto", "timer"})
    EXPECT_THAT(sampled_functions(std::string("-i ") + sampler + ".jsonl"),
                ::testing::IsSupersetOf({"work", "compute"}));
}

TEST_F(Services, AChildThatIsForkedOrStartedMeanwhileIsProfiledToo) {
  build(kService);
  const Outcome outcome = serving("causal serve --- sh -c './app & echo $! >pid; wait'", R"sh(
    soon 'test -s pid'; causal attach $service --duration 2 --max-slowdown 100 & attach=$!
    soon "is_sampled $(cat pid)"; kill -USR1 $(cat pid); wait $attach)sh");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(must("causal report --by call --json"), HasSubstr("in_child"));
}

TEST_F(Services, OneLauncherAtATimeAndOneThatIsKilledOrStoppedLetsGo) {
  build(kService);
  const Outcome outcome = serving("causal serve --- ./app", R"(
    for signal in STOP KILL; do
      causal attach $service --duration 100 --max-slowdown 100 & attach=$!
      soon "is_sampled $service"
      causal attach $service -o second.jsonl; echo "status $?"
      kill -$signal $attach
      soon "! is_sampled $service"
      kill -KILL $attach; soon "! kill -0 $attach"
    done; causal attach $service --duration 0.2 >/dev/null)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "status 1\nstatus 1\n");
  EXPECT_THAT(outcome.err, HasSubstr("is being profiled already"));
  EXPECT_FALSE(std::filesystem::exists(path() / "second.jsonl"));
}

TEST_F(Services, APlaceCountsOnlyInTheSessionThatNamedIt) {
  must("cc -O2 -g -pthread -DUNEDITED -I$BUILD/include $SOURCE/benchmarks/service/server.c -o server");
  const Outcome outcome = serving("touch ready; causal serve --- ./server serve socket board", R"(
    ./server load socket board 0 &
    causal attach $service -p handle_reqest; echo "status $?"
    causal attach $service --duration 1 --max-slowdown 100 -p handle_request -o named.jsonl >/dev/null
    causal attach $service --duration 100 --max-slowdown 100 >/dev/null & attach=$!
    soon 'grep -qs throughput-point profile.jsonl'; kill -TERM $attach; wait $attach)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "status 1\n");
  EXPECT_THAT(outcome.err, HasSubstr("has no function named handle_reqest"));
  EXPECT_EQ(report("-i named.jsonl").at("points").at(0).at("name"), "handle_request");
  EXPECT_THAT(notes(), HasSubstr("was chosen"));
  EXPECT_THAT(notes(), HasSubstr("the load comes from outside"));
}

TEST_F(Services, AServerThatIsMostlyIdleIsToldSo) {
  must("cc -O2 -g -pthread -I$BUILD/include $SOURCE/benchmarks/service/server.c -o server");
  const Outcome outcome = serving("touch ready; causal serve --- ./server serve socket board",
                                  "./server load socket board 100 & causal attach $service --duration 3");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("the server is mostly idle"));
}

TEST_F(Services, AProgramThatClosesOrTakesEveryDescriptorCanStillBeFound) {
  build(R"(#include <fcntl.h>
#include <sys/syscall.h>
int main(void) {
  for (int descriptor = 3; descriptor < 2000; ++descriptor) close(descriptor), syscall(SYS_close, descriptor);
  const int own = open("/dev/null", O_RDONLY);
  EXPECT(own == 3 && dup2(own, 1023) == 1023 && close(1023) == 0 && fcntl(1023, F_GETFD) < 0);
  EXPECT(dup2(own, 1023) == 1023 && close_range(4, ~0U, 0) == 0 && fcntl(1023, F_GETFD) < 0);
  EXPECT(dup2(own, 1023) == 1023 && syscall(SYS_close_range, 4, ~0U, 0) == 0 && fcntl(1023, F_GETFD) < 0);
  closefrom(3);
  EXPECT(fcntl(own, F_GETFD) < 0);
  fclose(fopen("ready", "w"));
  work(200, NULL);
})");
  const Outcome outcome = serving("ulimit -n 1024; causal serve --- ./app", "causal attach $service --duration 0.5");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(sampled_functions().contains("work"));
}

TEST_F(Services, AnyOtherProcessIsToldHowToStart) {
  const Outcome outcome = serving("touch ready; sleep 100", "causal attach $service");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("Restart it as `causal serve --- PROGRAM`, or with LD_PRELOAD="));
  EXPECT_THAT(run("causal attach 2147483647").err, HasSubstr("there is no process"));
  for (const char* flags : {"", "server", "1 --max-pause 2", "1 --max-slowdown 0", "1 --runs 2"})
    EXPECT_EQ(run(std::string("causal attach ") + flags).status, 2) << flags;
  EXPECT_FALSE(std::filesystem::exists(path() / "profile.jsonl"));
}

TEST_F(Services, OnlyItsOwnUserOrRootMayAttach) {
  if (geteuid() != 0) GTEST_SKIP() << "it needs root";
  build(kService);
  const Outcome outcome = serving(R"(mkdir bin lib; cp $BUILD/bin/causal bin; cp $BUILD/lib/libcoz.so lib
    as() { setpriv --reuid=$1 --regid=$1 --clear-groups "${@:2}"; }
    setpriv --reuid=65534 --regid=65534 --clear-groups bin/causal serve --- ./app)",
                                  R"(
    as 65533 bin/causal attach $service --duration 0.5 -o other.jsonl; echo "other $?"
    is_sampled $service || echo dormant
    as 65534 bin/causal attach $service --duration 0.5 -o own.jsonl >/dev/null; echo "own $?"
    causal attach $service --duration 0.5 >/dev/null; echo "root $?")");
  EXPECT_EQ(outcome.out, "other 1\ndormant\nown 0\nroot 0\n") << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("is not yours to profile"));
  EXPECT_TRUE(sampled_functions("-i own.jsonl").contains("work"));
}

TEST_F(Services, TheHostReachesIntoAContainer) {
  const std::string unshare = "unshare -Urmpifn --mount-proc --kill-child";
  if (run(unshare + " true").status != 0) GTEST_SKIP() << "namespaces are not allowed here";
  build(kService);
  const Outcome outcome = serving("mkdir inside; " + unshare +
                                      " sh -c 'mount -t tmpfs none inside; mv app inside; "
                                      "LD_PRELOAD=$BUILD/lib/libcoz.so CAUSAL_SERVE=1 exec inside/app'",
                                  "causal attach $service --duration 1 --max-slowdown 50");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(sampled_functions(), ::testing::IsSupersetOf({"work", "compute"}));
  EXPECT_THAT(notes(), Not(HasSubstr("unsampled")));
}

TEST_F(Services, RunTakesABudgetToo) {
  build("int main(void) { work(6, NULL); }");
  must("causal run --max-slowdown 2 --max-pause 2ms --- ./app");
  EXPECT_EQ(report().at("points").at(0).at("budget").at("max_slowdown"), 0.02);
  EXPECT_THAT(read("profile.jsonl"), HasSubstr("\"rested\""));
  EXPECT_EQ(run("causal run --max-slowdown 5 --end-to-end --- ./app").status, 2);
}

}  // namespace
}  // namespace causal::testing
