#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <cstring>

#include "base/error.h"
#include "base/files/installation.h"
#include "base/perf/access.h"
#include "base/proc/machine.h"
#include "base/terminal/terminal.h"
#include "commands/commands.h"
#include "run/local/launch.h"

namespace causal::commands {
namespace {

using namespace causal::run;

class Checklist {
 public:
  void pass(const std::string& finding) { print("ok", finding, ""); }
  void warn(const std::string& finding, const std::string& remedy) { print("warning", finding, remedy); }
  void fail(const std::string& finding, const std::string& remedy) {
    print("problem", finding, remedy);
    has_failed_ = true;
  }
  bool has_failed() const { return has_failed_; }

 private:
  static void print(const char* verdict, const std::string& finding, const std::string& remedy) {
    fmt::print("{:8} {}\n", verdict, terminal::printable(finding));
    if (!remedy.empty()) fmt::print("{:8} {}\n", "", terminal::printable(remedy));
  }

  bool has_failed_ = false;
};

void check_load(Checklist& list) {
  const proc::ProcessorTime before = proc::processor_time();
  usleep(200'000);
  const proc::ProcessorTime after = proc::processor_time();
  const double busy =
      ratio(after.busy - before.busy, std::max<Duration>(after.busy - before.busy + after.idle - before.idle, 1ms));
  const std::string finding = fmt::format("other work takes {:.0f}% of the processors", 100 * busy);
  busy > 0.2 ? list.warn(finding, "It does not pause with your program. Stop it, or predictions may be wrong.")
             : list.pass(finding);
}

// What this kernel and this C library lack. docs/install.md has the same list.
void check_versions(Checklist& list) {
  if (proc::kernel_is_before("4.17")) {
    list.warn("this kernel does not tell a thread that was preempted from one that waits",
              "Predictions are wrong where threads compete for processors. Use Linux 4.18 or later.");
  }
  if (proc::cpu_timers_interrupt_calls()) {
    list.warn("this kernel's CPU timers would interrupt system calls, so only perf events are used",
              "Time in page faults, and in calls that the runtime does not wrap, goes unsampled.");
  }
  if (proc::kernel_is_before("5.13")) {
    list.warn("this kernel may not let the profiler reach a thread that was started out of its sight",
              "Few programs have one. A run says so if it meets one at work.");
  }
  if (strverscmp(gnu_get_libc_version(), "2.33") < 0) {
    list.warn(fmt::format("glibc {} does not give its allocator's totals", gnu_get_libc_version()),
              "`causal heap` counts every block, but cannot say how much more malloc holds.");
  }
}

void check_machine(Checklist& list) {
  list.pass(proc::describe_machine());
  check_versions(list);
  list.pass("the runtime is at " + installed_file("lib/libcoz.so").string());
  const OwnSegments segments(0ns);
  list.pass("shared memory can be made");
  if (const auto refusal = perf::refusal()) {
    if (proc::cpu_timers_interrupt_calls())
      return list.fail("perf events are refused: " + refusal->cause, refusal->remedy);
    list.warn("perf events are refused, so CPU timers are used: " + refusal->cause,
              "Predictions are coarser, and --progress does not work. " + refusal->remedy);
    return;
  }
  if (const auto cost = diagnosis::breakpoint_cost()) {
    list.pass(fmt::format("perf events are allowed, and a breakpoint for --progress costs {:.1f} us a visit",
                          ratio(*cost, 1us)));
  } else {
    list.warn("perf events are allowed, but hardware breakpoints are not available",
              "Put COZ_PROGRESS in the source in place of --progress.");
  }
  if (const auto cost = diagnosis::sample_cost()) {
    list.pass(fmt::format("a sample costs {:.0f} us, so threads are sampled every {:.2f} ms", ratio(*cost, 1us),
                          ratio(tuning::period_for(*cost), 1ms)));
  }
}

void check_program(Checklist& list, const cli::Words& words) {
  const Program program = Program::named(words, "doctor");
  const Options options;
  Binaries binaries(options.scope);
  const std::vector<OpenBinary*> in_scope = binaries_in_scope(program, options, binaries);
  for (const profile::Note& note : foreseen_troubles(program, options, in_scope)) {
    note.id == "sanitizer" ? list.warn(note.cause, note.remedy) : list.fail(note.cause, note.remedy);
  }
  if (list.has_failed()) return;
  bool has_points = false;
  bool has_lines = false;
  for (const OpenBinary* file : in_scope) {
    has_points = has_points || symbols::inspect_executable(file->path).uses_progress_points;
    if (!file->binary->has_debug_info()) continue;
    has_lines = true;
    list.pass(fmt::format("{} has debug information", file->path));
  }
  for (const std::string& warning : binaries.take_warnings()) list.warn(warning, "");
  if (!has_lines) {
    list.warn(fmt::format("{} has no lines of its own to profile", program.path),
              "What it starts or loads is followed: check that, too.");
  } else if (has_points) {
    list.pass("it has progress points");
  } else {
    list.warn("it has no progress point",
              "Add COZ_PROGRESS, name a place with --progress (`causal points` suggests some), or use --end-to-end.");
  }
}

int execute(const cli::Words& words) {
  Checklist list;
  try {
    check_machine(list);
    check_load(list);
    if (!words.empty()) check_program(list, words);
  } catch (const Error& error) {
    list.fail(error.what(), error.remedy());
  }
  return list.has_failed() ? exit_status::kFailure : 0;
}

}  // namespace

cli::Command doctor() {
  const auto named = std::make_shared<cli::Words>();
  return {
      .name = "doctor",
      .summary = "Check that this machine, and a program, can be profiled",
      .usage = "[PROGRAM]",
      .options = {{"program", "PROGRAM", "A program to check. It is not run.", named.get()}},
      .examples = {"causal doctor", "causal doctor ./app"},
      .takes_program = true,
      .execute = [named](const cli::Words& words) { return execute(words.empty() ? *named : words); },
  };
}

}  // namespace causal::commands
