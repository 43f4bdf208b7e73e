// Launchers that join a running program and leave it again.
#include "run/session.h"

#include <set>
#include <thread>

#include "base/process/child.h"
#include "end_to_end/profiled.h"
#include "run/local/clock.h"
#include "run/local/segments.h"
#include "run/tuning.h"

namespace causal::testing {
namespace {

// The second thread only computes, so nothing but its timer can tell it that sampling is on again.
constexpr const char* kTwoThreads = R"(
static void* compute(void* unused) { for (;;) __asm__ volatile(""); return unused; }
int main(void) { pthread_t thread; pthread_create(&thread, 0, compute, 0); work(300, NULL); }
)";

template <class Condition>
bool soon(Condition holds) {
  for (const Instant end = run::real_time() + 30s; run::real_time() < end; std::this_thread::sleep_for(10ms)) {
    if (holds()) return true;
  }
  return false;
}

class Joining : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Namespaces, Joining, ::testing::Values("", "unshare -Urpfim --mount-proc --kill-child"),
                         [](const auto& test) { return test.param.empty() ? "Shared" : "OfItsOwn"; });

TEST_P(Joining, SamplesStopWithEachSessionAndResumeWithTheNextWhileVisitsCountThroughout) {
  const Profiled box;
  if (box.run(GetParam() + " true").status != 0) GTEST_SKIP() << "namespaces are not allowed here";
  box.build(kTwoThreads);
  run::Segments segments(tuning::kShortestPeriod);
  const std::string preload = "LD_PRELOAD=" + (build_dir() / "lib/libcoz.so").string();
  const std::string command = "exec " + GetParam() + " env " + preload + " " + (box.path() / "app").string();
  process::Child child({"/bin/sh", {"sh", "-c", command}, {segments.setting()}});
  const protocol::Ledger& ledger = segments.ledger();

  for (int round = 0; round < 3; ++round) {
    {
      run::Targets targets;
      run::Session session(segments.orders(), segments.ledger(), targets, run::real_time());
      std::set<int> threads;
      EXPECT_TRUE(soon([&] {
        session.keep_alive(run::real_time());
        for (const protocol::Sample& sample : session.take_samples()) threads.insert(sample.thread.thread);
        return threads.size() == 2;
      }));
    }
    // A hundred visits take at least as long as dozens of samples would.
    const auto visits = [&] { return ledger.points.all[0].visits.count.get(); };
    EXPECT_TRUE(soon([&] {
      const std::uint64_t samples = ledger.samples.written.get();
      return soon([&, goal = visits() + 100] { return visits() >= goal; }) && ledger.samples.written.get() == samples;
    }));
  }
  child.send(SIGKILL);
  EXPECT_TRUE(soon([&] { return child.wait_for(0ns).has_value(); }));
}

}  // namespace
}  // namespace causal::testing
