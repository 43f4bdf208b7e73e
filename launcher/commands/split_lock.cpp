#include <csignal>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/files/installation.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "counters/usage.h"
#include "tools/split_lock/display.h"

namespace causal::commands {
namespace {

using counters::positive;
using counters::require;
using split_lock::Findings;

#if defined(__x86_64__)
constexpr bool kHasSplitLocks = true;
#else
constexpr bool kHasSplitLocks = false;
#endif

constexpr std::int64_t kFrequency = 4999;  // A prime, so that it does not keep step with a loop.
constexpr std::int64_t kHighestFrequency = 100'000;

struct SplitLockFlags {
  counters::WatchFlags watch;
  std::optional<std::string> method, event;
  std::optional<std::int64_t> period, frequency, most_hits;
  bool chains = false;
  bool no_user_chains = false;
  bool no_kernel_chains = false;
  bool verbose = false;
  bool test = false;
  bool fail_if_found = false;
};

split_lock::Settings settings_of(const SplitLockFlags& flags) {
  require(flags.frequency <= kHighestFrequency, "--frequency is too high", "Give at most 100000.");
  require(!flags.event || flags.method != "timer", "--event cannot go with --method timer", "Leave one of them out.");
  require(!flags.verbose || !flags.watch.json, "--verbose cannot go with --json", "Leave one of them out.");
  require(flags.chains || (!flags.no_user_chains && !flags.no_kernel_chains), "there are no call chains to shorten",
          "Add -g.");
  split_lock::Settings settings{
      .event = flags.event,
      .event_period = positive("--period", flags.period.value_or(10)),
      .frequency = positive("--frequency", flags.frequency.value_or(kFrequency)),
      .chains = {flags.chains && !flags.no_user_chains, flags.chains && !flags.no_kernel_chains}};
  if (flags.most_hits) settings.most_hits = positive("--exit-N", *flags.most_hits);
  if (flags.method == "counter") settings.method = split_lock::Method::kCounter;
  if (flags.method == "timer") settings.method = split_lock::Method::kTimer;
  return settings;
}

bool is_split_lock_report(const std::string& path) {
  const auto has_fields = [](const nlohmann::json& json) {
    return json.contains("found") && json.contains("policy") && json.contains("sites");
  };
  return counters::first_line_matches(
             path, "^kernel policy: |^ +time +where .* split locks|^[0-9.]+ process [0-9]+ thread [0-9]+ cpu ") ||
         counters::is_json_with(path, has_fields);
}

int judge_test(const Findings& findings) {
  if (findings.exit.signal == SIGBUS) {
    terminal::print_note("self-test: the kernel killed the sample program, so no split lock goes unnoticed here");
  } else if (findings.found) {
    terminal::print_note("self-test passed: the sample program's split locks were found");
  } else {
    throw Error("the self-test failed: the sample program's split locks were not found", "Try another --method.");
  }
  return 0;
}

int execute(const SplitLockFlags& flags, cli::Words program) {
  if (!kHasSplitLocks) {
    throw Error("split locks are a matter of x86 processors",
                "This one does not lock the bus: a misaligned atomic access kills its program with SIGBUS.");
  }
  const split_lock::Settings settings = settings_of(flags);
  if (flags.test) {
    require(program.empty(), "--test runs a program of its own", "Leave out the command.");
    program = {installed_file("lib/causal-split-lock-sample")};
  }
  counters::Watch watch(flags.watch, program, {"a report of `causal split-lock`", is_split_lock_report});
  split_lock::Listener listener{[&](const Findings& so_far) {
    if (!flags.watch.json) watch.report().print(latest_interval_text(so_far));
  }};
  if (flags.verbose) listener.hit = [&](const split_lock::Hit& hit) { watch.report().print(hit_text(hit)); };

  Findings findings = search(watch, settings, listener);
  if (flags.watch.quiet && !flags.watch.json) findings.notes.clear();
  watch.report().finish(flags.watch.json ? findings_json(findings) : findings_text(findings));
  if (flags.fail_if_found && findings.found) return exit_status::kCheckFailed;
  if (flags.test) return judge_test(findings);
  if (findings.exit.signal == SIGBUS && findings.policy.mode == "fatal") {
    terminal::print_warning("the program died of SIGBUS, as it would of a split lock here",
                            "A debugger will show the line.");
  }
  return process::pass_on(findings.exit);
}

}  // namespace

cli::Command split_lock() {
  const auto flags = std::make_shared<SplitLockFlags>();
  std::vector<cli::Option> options = flags->watch.options();
  options.insert(
      options.end(),
      {{"-g,--call-graph", "", "Show callers.", &flags->chains},
       {"--no-user-callchain", "", "With -g, leave out the callers in user mode.", &flags->no_user_chains},
       {"--no-kernel-callchain", "", "With -g, leave out the callers in the kernel.", &flags->no_kernel_chains},
       {"-N,--exit-N", "N", "Stop after this many samples of split locks.", &flags->most_hits},
       {"-v,--verbose", "", "Print a line for each sample of a split lock.", &flags->verbose},
       {"--method",
        "METHOD",
        "The default is the counter where there is one.",
        &flags->method,
        {"auto", "counter", "timer"}},
       {"-T,--period", "N", "With the counter, sample one split lock in this many (default 10).", &flags->period},
       {"-F,--frequency", "HZ", "With the timer, samples for each second of CPU time (default 4999).",
        &flags->frequency},
       {"-e,--event", "EVENT", "Count this event, as for a processor whose own is not known.", &flags->event},
       {"--test", "", "Check the detection on a short program that takes split locks.", &flags->test},
       {"--fail-if-found", "", "Exit with 3 if there is a split lock.", &flags->fail_if_found}});
  return {.name = "split-lock",
          .summary = "Find atomic operations that cross a cache line and stall every core",
          .usage = "[OPTIONS] [--- PROGRAM [ARGS...]]",
          .options = std::move(options),
          .examples = {"causal split-lock -g --- ./app", "causal split-lock --fail-if-found --- ./tests",
                       "sudo causal split-lock -a -i 1000"},
          .takes_program = true,
          .execute = [flags](const cli::Words& program) { return execute(*flags, program); }};
}

}  // namespace causal::commands
