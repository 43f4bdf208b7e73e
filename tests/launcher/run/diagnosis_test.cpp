#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <set>
#include <sstream>

#include "analysis/doubt_rules.h"
#include "base/perf/access.h"
#include "run/diagnosis/symptoms.h"
#include "support/sandbox.h"

namespace causal::diagnosis {
namespace {

using namespace std::chrono_literals;

Facts healthy() {
  return {.is_over = true, .elapsed = 5s, .processes = 1, .in_scope = 5s, .visits = 9000, .experiments = 200};
}

TEST(Symptoms, AHealthyRunHasNone) { EXPECT_TRUE(diagnose(healthy()).empty()); }

TEST(Symptoms, AProgramGetsTimeToStart) { EXPECT_TRUE(diagnose({.elapsed = 1s}).empty()); }

TEST(Symptoms, EachHasItsOwnMessageWhichHeadsTheTroubleshootingPage) {
  const std::vector<std::pair<std::string, void (*)(Facts&)>> cases = {
      {"the runtime never joined the program", [](Facts& f) { f.processes = 0; }},
      {"no debug information in",
       [](Facts& f) {
         f.in_scope = 0s, f.out_of_scope = {{"/app", 5s, true}};
       }},
      {"all samples are out of scope",
       [](Facts& f) {
         f.in_scope = 0s, f.out_of_scope = {{"/libz.so", 5s}};
       }},
      {"no progress point has been reached", [](Facts& f) { f.visits = f.experiments = 0; }},
      {"lines of Python",
       [](Facts& f) {
         f.by_binary = {{"/usr/bin/python3.11", 4s}, {"/a/libpythonic.so", 4s}};
       }},
      {"too few visits", [](Facts& f) { f.visits = 4, f.experiments = 1; }},
      {"the run was too short", [](Facts& f) { f.elapsed = 50ms, f.experiments = 1; }},
      {"too few runs", [](Facts& f) { f.end_to_end = true, f.experiments = 1; }},
      {"the virtual machine's host is busy", [](Facts& f) { f.stolen_share = 0.2; }},
      {"interrupts are slow on this machine", [](Facts& f) { f.total_lateness = 500us, f.looks = 5; }},
      {"the machine is too busy for the result to be trusted", [](Facts& f) { f.others_share = 0.5; }},
      {"some programs could not be followed", [](Facts& f) { f.unfollowed_programs = 1; }},
      {"sampling stopped at a seccomp filter", [](Facts& f) { f.sandboxed_processes = 1; }},
      {"some threads fell back to timers", [](Facts& f) { f.timer_threads = 1; }},
      {"some threads went unsampled", [](Facts& f) { f.unknown_threads = 1; }},
      {"the launcher fell behind", [](Facts& f) { f.lost_samples = 5000; }},
      {"no sampled binary has", [](Facts& f) { f.places_not_found = {"a.c:1"}; }},
      {"progress follows a real-time schedule", [](Facts& f) { f.paced_throughputs = {"op"}; }},
      {"requests arrive on a real-time schedule", [](Facts& f) { f.paced_latencies = {"op"}; }},
      {"latency is timed only to the nearest sample", [](Facts& f) { f.coarse_latencies = {"op"}; }},
      {"requests end that never began", [](Facts& f) { f.unended_latencies = {"op"}; }},
      {"there are too many progress points", [](Facts& f) { f.refused_points = 1; }},
      {"a progress point is too hot for a breakpoint", [](Facts& f) { f.breakpoint_share = 0.5; }},
      {"threads wake each other every few microseconds", [](Facts& f) { f.restless_threads = 9; }},
      {"threads fight over a lock every few microseconds", [](Facts& f) { f.lock_fights = 900; }},
      {"threads often sleep at a lock", [](Facts& f) { f.brief_lock_waits = 20'000; }},
      {"threads spin for less than a sample at a time", [](Facts& f) { f.brief_spinners = 9; }},
      {"more threads are ready than there are processors", [](Facts& f) { f.queued_share = 0.9; }},
      {"threads wait for a processor while others are idle", [](Facts& f) { f.packed_share = 0.5; }},
      {"some threads could not set a breakpoint", [](Facts& f) { f.failed_breakpoints = 1; }},
      {"the program's queues do not settle within an experiment", [](Facts& f) { f.is_unsettled = true; }},
      {"the program died of a signal", [](Facts& f) { f.fatal_signal = SIGSEGV, f.elapsed = 50ms, f.experiments = 1; }},
      {"too few runs could try a speedup", [](Facts& f) { f.end_to_end = true, f.runs = 50, f.experiments = 1; }},
      {"some runs failed", [](Facts& f) { f.failed_runs = 1; }},
      {"pauses held the program up far more than was asked", [](Facts& f) { f.overruns = 1; }},
      {"a CPU quota held the program back", [](Facts& f) { f.throttled_slices = 1; }},
      {"records of context switches were lost", [](Facts& f) { f.lost_switch_records = 5000; }},
      {"this is one rank of a larger job", [](Facts& f) { f.is_rank_of_larger_job = true; }},
      {"the server is mostly idle", [](Facts& f) { f.utilisation = 0.1; }},
      {"ranks wait for a processor", [](Facts& f) { f.crowded_share = 0.5; }},
      {"the program uses a GPU", [](Facts& f) { f.uses_gpu = true; }},
      {"the program uses asynchronous I/O", [](Facts& f) { f.uses_asynchronous_io = true; }},
      {"requests overtake each other", [](Facts& f) { f.overtaken_latencies = {"op"}; }},
  };
  // These say why there is no result, or tell of what was left out of it. Every other must change verdicts.
  const std::set<std::string> harmless = {"joined",      "debug /app", "scope",       "progress",    "unfollowed",
                                          "place a.c:1", "points",     "signal",      "failed-runs", "overrun",
                                          "throttled",   "limit",      "interpreted", "idle"};
  std::ostringstream page;
  page << std::ifstream(testing::source_dir() / "docs/troubleshooting.md").rdbuf();
  for (const auto& [message, afflict] : cases) {
    Facts facts = healthy();
    afflict(facts);
    const std::vector<profile::Note> notes = diagnose(facts);
    ASSERT_EQ(notes.size(), 1) << message;
    EXPECT_TRUE(notes[0].cause.starts_with(message)) << notes[0].cause;
    EXPECT_NE(notes[0].remedy, "");
    EXPECT_EQ(analysis::doubt_rule(notes[0].id) == nullptr, harmless.contains(notes[0].id)) << message;
    EXPECT_NE(page.str().find("### " + message), std::string::npos) << message;
  }
}

TEST(Symptoms, NoFlagIsAdvisedThatWasGiven) {
  const Facts stripped{.is_over = true,
                       .end_to_end = true,
                       .elapsed = 5s,
                       .runs = 50,
                       .by_function = true,
                       .processes = 50,
                       .out_of_scope = {{"/zstd", 5s, true}}};
  const Facts repeated{.is_over = true, .elapsed = 100ms, .runs = 20, .processes = 20, .visits = 99};
  for (const Facts& facts : {stripped, repeated}) {
    const std::vector<profile::Note> notes = diagnose(facts);
    ASSERT_EQ(notes.size(), 1);
    for (const char* flag : {"--runs", "--by function"})
      EXPECT_EQ(notes[0].remedy.find(flag), std::string::npos) << notes[0].remedy;
  }
}

TEST(Symptoms, APointMayStillComeWhileTheProgramRuns) {
  EXPECT_TRUE(diagnose({.elapsed = 3s, .processes = 1, .in_scope = 3s}).at(0).cause.ends_with("reached yet"));
}

TEST(Refusals, NameTheTrueCause) {
  using perf::explain_refusal;
  EXPECT_NE(explain_refusal(EPERM, 3, true).remedy.find("perf_event_paranoid=2"), std::string::npos);
  EXPECT_EQ(explain_refusal(EPERM, 2, true).remedy.find("perf_event_paranoid"), std::string::npos);
  EXPECT_EQ(explain_refusal(EACCES, 4, true).cause, "kernel.perf_event_paranoid is 4");
  EXPECT_EQ(explain_refusal(EPERM, 4, true).cause, "a seccomp filter refuses perf_event_open");
  EXPECT_EQ(explain_refusal(EACCES, 2, false).cause, "a security policy refuses perf_event_open");
  EXPECT_TRUE(explain_refusal(ENOSYS, std::nullopt, false).cause.starts_with("this kernel has no perf events"));
}

}  // namespace
}  // namespace causal::diagnosis
