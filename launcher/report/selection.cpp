#include "report/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "analysis/builds.h"
#include "base/error.h"
#include "base/terminal/terminal.h"
#include "profile/reader.h"

namespace causal::report {
namespace {

using analysis::Build;
using analysis::BuildNumbers;

profile::Profile read(const std::vector<std::string>& paths, const std::vector<std::string>& only_runs,
                      const profile::Window& window) {
  profile::Reader reader(only_runs, window);
  for (const std::string& path : paths) reader.read_file(path);
  return std::move(reader).finish();
}

void check(const profile::Window& window) {
  const double from = window.from.value_or(0);
  if (from >= 0 && (!window.to || *window.to > from)) return;
  throw Error("--from and --to leave no time between them",
              "Give seconds since the run began, with --from the smaller.", exit_status::kUsage);
}

// Empty if there is none. A label comes first, so that a build may be labelled "2" or "previous".
BuildNumbers named(const std::string& name, const std::vector<Build>& builds, const BuildNumbers& latest,
                   const BuildNumbers& successor) {
  BuildNumbers labelled;
  BuildNumbers numbered;
  for (const Build& build : builds) {
    if (!name.empty() && build.label == name) labelled.insert(build.number);
    if (name == "all" || name == std::to_string(build.number)) numbered.insert(build.number);
  }
  if (!labelled.empty()) return labelled;
  if (name == "latest") return latest;
  return name == "previous" ? analysis::previous_build(builds, successor) : numbered;
}

std::string what_there_is(const std::vector<Build>& builds) {
  if (builds.size() > 1) {
    return fmt::format("The profile has builds 1 to {}, which `causal report` lists. Name one by its number or label.",
                       builds.size());
  }
  return "The profile has no other build. Change the program or its load, and run `causal run` again into the same "
         "file.";
}

void note_choice(profile::Profile& profile, const std::vector<Build>& builds, const BuildNumbers& chosen,
                 std::string_view advice) {
  if (builds.size() < 2) return;
  const std::string which = chosen.size() == 1 ? fmt::format("This is build {} of {}", *chosen.begin(), builds.size())
                            : chosen.size() == builds.size()
                                ? fmt::format("All {} builds are pooled", builds.size())
                                : fmt::format("Builds {} of {} are pooled", fmt::join(chosen, ", "), builds.size());
  profile.notes.push_back(fmt::format("{}; they differ in their binaries, command line or label.{}", which, advice));
}

bool is_file(const std::string& name) {
  std::error_code unknown;
  return name == "-" || std::filesystem::exists(name, unknown) || unknown;
}

profile::Profile latest_in_files(const Request& request) {
  profile::Profile all = read(request.baselines, {}, request.window);
  const std::vector<Build> builds = analysis::find_builds(all);
  const BuildNumbers latest = analysis::latest_builds(all, builds, request.split_hosts);
  note_choice(all, builds, latest, "");
  return analysis::only_builds(std::move(all), builds, latest);
}

profile::Profile baseline_of(const Request& request, const profile::Profile& all, const std::vector<Build>& builds,
                             const BuildNumbers& latest, const BuildNumbers& shown) {
  if (std::ranges::all_of(request.baselines, is_file)) return latest_in_files(request);
  BuildNumbers chosen;
  for (const std::string& name : request.baselines) {
    BuildNumbers more = named(name, builds, latest, shown);
    if (more.empty() && !is_file(name)) {
      throw Error(fmt::format("cannot read the baseline {}: there is no such file, and no such build",
                              terminal::shell_quoted(name)),
                  what_there_is(builds));
    }
    if (more.empty()) {
      throw Error("--baseline names both files and builds", "Name either files or builds.", exit_status::kUsage);
    }
    chosen.merge(more);
  }
  profile::Profile baseline = analysis::only_builds(all, builds, chosen);
  baseline.notes.clear();
  note_choice(baseline, builds, chosen, "");
  return baseline;
}

}  // namespace

Selection select(const Request& request) {
  check(request.window);
  profile::Profile all = read(request.inputs, request.only_runs, request.window);
  Selection selection{.builds = analysis::find_builds(all)};
  std::vector<Build>& builds = selection.builds;
  const BuildNumbers latest = analysis::latest_builds(all, builds, request.split_hosts);
  BuildNumbers shown = request.builds.empty() ? latest : BuildNumbers{};
  for (const std::string& name : request.builds) {
    BuildNumbers more = named(name, builds, latest, latest);
    if (more.empty() && name != "all" && name != "latest") {
      throw Error(fmt::format("there is no build {}", terminal::shell_quoted(name)), what_there_is(builds));
    }
    shown.merge(more);
  }
  for (Build& build : builds) build.shown = shown.contains(build.number);
  if (!request.baselines.empty()) selection.baseline = baseline_of(request, all, builds, latest, shown);
  const bool has_chosen = !request.builds.empty() || !request.baselines.empty();
  note_choice(all, builds, shown,
              has_chosen ? ""
              : shown.size() == builds.size()
                  ? " Choose one with --build N."
                  : " Compare with --baseline previous, choose another with --build N, or pool them with --build all.");
  selection.shown = analysis::only_builds(std::move(all), builds, shown);
  return selection;
}

}  // namespace causal::report
