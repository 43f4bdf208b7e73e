#include "tools/heap/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/files/output_file.h"
#include "base/terminal/terminal.h"
#include "tools/heap/destination.h"
#include "tools/heap/gzip_file.h"
#include "tools/heap/renderings.h"

namespace causal::heap {
namespace {

// The start of a file, unpacked if it is gzipped.
std::string start_of(const std::string& path, std::size_t most) {
  std::string bytes(most, '\0');
  const GzipFile file = read_gzip(path);
  bytes.resize(file ? gzfread(bytes.data(), 1, most, file.get()) : 0);
  return bytes;
}

void export_pprof(const std::string& path, const std::string& bytes) {
  OutputFile output(
      path, {"a pprof profile", [](const std::string& old) { return starts_as_pprof(start_of(old, 1 << 20)); }});
  GzipFile file = write_gzip(output.descriptor());
  if (!file || gzfwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || gzclose(file.release()) != Z_OK) {
    throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)), "Name another file, or make room.");
  }
  output.commit();
}

void export_folded(const std::string& path, const std::string& text) {
  write_output(
      path,
      {"a file of folded stacks", [](const std::string& old) { return starts_as_folded(start_of(old, 1 << 20)); }},
      text);
}

}  // namespace

void ReportRequest::add_options(std::vector<cli::Option>& options) {
  options.push_back(
      {"--process", "PID", "Heap files: the process to show (default: the one with the highest peak).", &pid});
  options.push_back(
      {"--at", "SNAPSHOT", "Heap files: show or export this snapshot: peak, exit, a name or a number.", &at});
  options.push_back({"--diff", "FROM TO", "Heap files: show what changed between two snapshots.", &diff, {}, 2});
  options.push_back({"--pprof", "FILE", "Heap files: export a snapshot (default: the peak) for pprof.", &pprof});
  options.push_back({"--folded", "FILE", "Heap files: export a snapshot's live bytes as folded stacks.", &folded});
}

bool ReportRequest::applies_to(const cli::Words& inputs) const {
  const bool is_needed = pid || at || !diff.empty() || pprof || folded;
  const bool has_heap_file = std::any_of(inputs.begin(), inputs.end(), is_heap_file);
  if (is_needed && !has_heap_file) {
    throw Error("--process, --at, --diff, --pprof and --folded need a heap file",
                fmt::format("Name one with -i, as in `-i {}`.", kDefaultFile), exit_status::kUsage);
  }
  if (has_heap_file && inputs.size() > 1) {
    throw Error("a heap file cannot be merged with other files", "Report on one at a time.", exit_status::kUsage);
  }
  return has_heap_file;
}

std::string report(const std::string& path, const ReportRequest& request, bool as_json) {
  if (request.diff.size() > 2 || (!request.diff.empty() && (request.at || request.pprof || request.folded))) {
    throw Error("--diff compares one pair of snapshots, and goes with none of --at, --pprof and --folded",
                "Ask for each in a command of its own.", exit_status::kUsage);
  }
  const Analysis analysis(read_recording(newest_recording(path)));
  const std::size_t process = analysis.main_process(request.pid);
  std::optional<Moment> chosen;
  if (request.at || request.pprof || request.folded) chosen = analysis.find(request.at.value_or("peak"), process);
  if (request.pprof) export_pprof(*request.pprof, to_pprof(analysis, *chosen));
  if (request.folded) export_folded(*request.folded, to_folded(analysis, *chosen));

  std::optional<Difference> difference;
  if (!request.diff.empty()) {
    difference =
        analysis.difference(analysis.find(request.diff.front(), process), analysis.find(request.diff.back(), process));
  }
  if (as_json) return to_json(analysis, process, difference);
  if (request.pprof || request.folded) {
    for (const std::string& note : analysis.recording().notes) terminal::print_note(note);
    return "";
  }
  if (difference) return difference_text(analysis, *difference);
  return chosen ? snapshot_text(analysis, *chosen) : overview_text(analysis, process);
}

std::string json_report(const std::string& path) { return report(path, {}, true); }

}  // namespace causal::heap
