#include "commands/profiling.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/proc/machine.h"
#include "base/process/placement.h"
#include "base/terminal/terminal.h"

namespace causal::commands {
namespace {

constexpr const char* kDefaultOutput = "profile.jsonl";
constexpr std::size_t kRowsInSummary = 5;
constexpr std::size_t kRowsInReport = 10;

std::string path_of(const RunFlags& flags) {
  return process::expand_placeholders(!flags.output.empty() ? flags.output
                                      : flags.legacy_format ? "profile.coz"
                                                            : kDefaultOutput);
}

}  // namespace

Sampler choose_sampler(const RunFlags& flags, const std::optional<perf::Refusal>& refusal) {
  if (flags.sampler == "timer") return {};
  if (!refusal) return {true};
  if (flags.sampler == "perf")
    throw Error("perf events are refused: " + refusal->cause, refusal->remedy + " Or use --sampler timer.");
  if (proc::cpu_timers_interrupt_calls()) {
    throw Error("perf events are refused, and this kernel's CPU timers would interrupt the program's system calls: " +
                    refusal->cause,
                refusal->remedy + " If the program copes with EINTR, use --sampler timer.");
  }
  return {false, profile::Note{"sampler", "perf events are refused, so CPU timers are used: " + refusal->cause,
                               "Predictions are coarser. " + refusal->remedy}};
}

Sampler choose_sampler(const RunFlags& flags) {
  return choose_sampler(flags, flags.sampler == "timer" ? std::nullopt : perf::refusal());
}

OpenProfile::OpenProfile(const RunFlags& flags, std::vector<std::string> command, std::string folder,
                         const Sampler& sampler, std::optional<int> ranks)
    : flags_(flags),
      path_(path_of(flags)),
      writer_(path_, flags.legacy_format ? profile::Format::kLegacy : profile::Format::kJsonLines) {
  if (flags.needs_result && !writer_.can_be_read_back())
    throw Error("--fail-if-no-result must read the profile back", "Give -o a regular file.", exit_status::kUsage);
  writer_.write(profile::Startup{std::chrono::system_clock::now().time_since_epoch(), std::move(command),
                                 std::move(folder), process::host_name(), proc::describe_machine(),
                                 sampler.uses_perf ? "perf" : "timer", ranks ? std::nullopt : process::job_rank(),
                                 flags.label, ranks});
}

analysis::Report OpenProfile::report() const {
  return report::build({.inputs = {path_}, .only_runs = writer_.run_ids()});
}

void OpenProfile::print(std::FILE* stream) const try {
  if (!writer_.failure().empty()) return;
  if (writer_.can_be_read_back()) {
    const bool is_whole = stream == stdout;
    const std::string text = report::to_text(report(), {terminal::uses_colour(stream), terminal::terminal_width(stream),
                                                        is_whole ? kRowsInReport : kRowsInSummary, is_whole});
    is_whole ? terminal::print_output(text) : static_cast<void>(std::fputs(('\n' + text + '\n').c_str(), stream));
  }
  terminal::print_note(fmt::format("to see the curves: causal plot{}",
                                   path_ == kDefaultOutput ? "" : " -i " + terminal::shell_quoted(path_)));
} catch (const Error& error) {
  terminal::print_warning(error.what(), error.remedy());
}

void OpenProfile::require_result() const {
  if (flags_.needs_result) report::require_result(report());
}

void print_slice(const profile::Experiment& slice) {
  terminal::print_note(fmt::format("{} at {:.0f}% for {:.1f} ms",
                                   slice.speedup > 0 ? slice.selected.location : "baseline", 100 * slice.speedup,
                                   ratio(slice.duration, 1ms)));
}

}  // namespace causal::commands
