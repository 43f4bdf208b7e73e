#include "tools/heap/limits.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/terminal/amounts.h"

namespace causal::heap {
namespace {

// Streams' buffers, locales, the loader's records and the C++ library's reserve for exceptions are never freed.
bool is_kept_by_runtime(const Analysis& analysis, Stack stack) {
  for (; stack != kNoStack; stack = analysis.recording().nodes[stack].caller) {
    const Frame& frame = analysis.frame_of(stack);
    if (is_in_loader(frame)) return true;
    if (!is_in_runtime_library(frame)) return false;
    for (const char* keeper : {"_IO_file_doallocate", "_IO_wfile_doallocate", "setlocale", "tzset"}) {
      if (frame.function.find(keeper) != std::string::npos) return true;
    }
  }
  return false;
}

[[noreturn]] void trip(const std::string& cause, const std::string& remedy) {
  throw Error(cause, remedy, exit_status::kCheckFailed);
}

void check(const Analysis& analysis, const Moment& moment, const Heap& heap, std::int64_t limit, const char* verb) {
  const std::int64_t bytes = analysis.figures(heap.total).live.value;
  if (bytes <= limit) return;
  const Process& process = analysis.recording().processes[moment.process];
  const SiteFigures largest = analysis.sites_of(heap).at(0);
  trip(fmt::format("{} {} {}, which is above the limit of {}", process.program, verb, terminal::bytes_text(bytes),
                   terminal::bytes_text(limit)),
       fmt::format("{} holds {} of it. For the rest: causal report FILE --at {}", largest.site->location,
                   terminal::bytes_text(largest.figures.live.value), moment.index));
}

Heap leaked_at(const Analysis& analysis, const Moment& exit) {
  Heap leaked;
  for (const auto& [stack, sums] : analysis.heap_at(exit).stacks) {
    if (sums[kLiveBytes] == 0 || is_kept_by_runtime(analysis, stack)) continue;
    leaked.sites[analysis.sites().id_of(stack)] += sums;
    leaked.total += sums;
  }
  return leaked;
}

}  // namespace

void Limits::add_options(std::vector<cli::Option>& options) {
  options.push_back({"--fail-if-peak-above", "SIZE",
                     "Exit with status 3 if a process's heap peaks above this, as in 200MB.", &peak_bytes});
  options.push_back({"--fail-if-leaked-above", "SIZE",
                     "Exit with status 3 if a process leaves more than this allocated at its exit.", &leaked_bytes});
}

void Limits::enforce(const Analysis& analysis) const {
  if (is_empty()) return;
  bool has_exit = false;
  for (const Moment& moment : analysis.moments()) {
    const bool is_exit = moment.snapshot->kind == Snapshot::Kind::kExit;
    has_exit = has_exit || is_exit;
    if (peak_bytes && analysis.highest(moment.process).value().index == moment.index)
      check(analysis, moment, analysis.heap_at(moment), *peak_bytes, "peaked at");
    if (leaked_bytes && is_exit) check(analysis, moment, leaked_at(analysis, moment), *leaked_bytes, "leaked");
  }
  if (!has_exit) trip("no process was recorded to its end, so the limits cannot be checked", "The notes say why.");
}

}  // namespace causal::heap
