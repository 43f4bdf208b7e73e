#include "tools/heap/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/terminal/terminal.h"
#include "tools/heap/destination.h"
#include "tools/heap/renderings.h"
#include "tools/heap/rescope.h"

namespace causal::heap {

namespace {

Recording read_in_scope(const std::string& path, const ReportRequest& request) {
  Recording recording = read_recording(newest_recording(path));
  rescope(recording, request.scope);
  return recording;
}

}  // namespace

void ReportRequest::add_scope_options(std::vector<cli::Option>& options) {
  options.push_back({"-b,--binary-scope", "PATTERN",
                     "Heap files: binaries whose frames may be sites (default: as recorded).", &scope.binaries});
  options.push_back(
      {"-s,--source-scope", "PATTERN", "Heap files: source files whose lines may be sites.", &scope.sources});
  options.push_back(
      {"--exclude", "PATTERN", "Heap files: binaries or source files that are never sites.", &scope.excluded});
}

void ReportRequest::add_options(std::vector<cli::Option>& options) {
  add_scope_options(options);
  limits.add_options(options);
  options.push_back(
      {"--process", "PID", "Heap files: the process to show (default: the one with the highest peak).", &pid});
  options.push_back(
      {"--at", "SNAPSHOT", "Heap files: show or export this snapshot: peak, exit, a name or a number.", &at});
  options.push_back({"--diff", "FROM TO", "Heap files: show what changed between two snapshots.", &diff, {}, 2});
}

bool ReportRequest::applies_to(const cli::Words& inputs) const {
  const bool has_scope = !scope.binaries.empty() || !scope.sources.empty() || !scope.excluded.empty();
  const bool is_needed = pid || at || !diff.empty() || has_scope || !limits.is_empty();
  const bool has_heap_file = std::any_of(inputs.begin(), inputs.end(), is_heap_file);
  if (is_needed && !has_heap_file) {
    throw Error(has_scope           ? "only a heap file's scope can be changed after the run"
                : limits.is_empty() ? "--process, --at and --diff need a heap file"
                                    : "limits on bytes need a heap file",
                fmt::format("Name one with -i, as in `-i {}`.", kDefaultFile), exit_status::kUsage);
  }
  if (has_heap_file && inputs.size() > 1) {
    throw Error("a heap file cannot be merged with other files", "Report on one at a time.", exit_status::kUsage);
  }
  return has_heap_file;
}

std::string report(const std::string& path, const ReportRequest& request, const exports::Request& exports,
                   bool as_json) {
  if (request.diff.size() > 2 || (!request.diff.empty() && (request.at || !exports.is_empty()))) {
    throw Error("--diff compares one pair of snapshots, and goes with none of --at, --pprof and --folded",
                "Ask for each in a command of its own.", exit_status::kUsage);
  }
  const Analysis analysis(read_in_scope(path, request));
  const std::size_t process = analysis.main_process(request.pid);
  std::optional<Moment> chosen;
  if (request.at || !exports.is_empty()) chosen = analysis.find(request.at.value_or("peak"), process);
  if (chosen) export_moment(analysis, *chosen, exports);

  std::optional<Difference> difference;
  if (!request.diff.empty()) {
    difference =
        analysis.difference(analysis.find(request.diff.front(), process), analysis.find(request.diff.back(), process));
  }
  if (as_json) return to_json(analysis, process, difference);
  if (!exports.is_empty()) {
    for (const std::string& note : analysis.recording().notes) terminal::print_note(note);
    return "";
  }
  if (difference) return difference_text(analysis, *difference);
  return chosen ? snapshot_text(analysis, *chosen) : overview_text(analysis, process, request.most_rows);
}

void enforce_limits(const std::string& path, const ReportRequest& request) {
  if (!request.limits.is_empty()) request.limits.enforce(Analysis(read_in_scope(path, request)));
}

}  // namespace causal::heap
