#include "report/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <set>

#include "analysis/analyse.h"
#include "analysis/before.h"
#include "analysis/merged_stacks.h"
#include "analysis/trees.h"
#include "base/error.h"
#include "base/terminal/terminal.h"
#include "report/selection.h"
#include "report/stack_exports.h"

namespace causal::report {
namespace {

constexpr std::size_t kMostPointsListed = 20;

void require_point(const profile::Profile& profile, const std::string& name) {
  std::set<profile::PointId> measured;
  for (const profile::Run& run : profile.runs) {
    for (const profile::Slice& slice : run.slices) {
      for (const profile::Measurement& seen : slice.measurements) measured.insert(seen.point);
    }
  }
  std::string names;
  std::size_t listed = 0;
  for (const profile::PointId point : measured) {
    if (profile[point].name == name) return;
    if (listed++ < kMostPointsListed)
      names += (names.empty() ? "" : ", ") + terminal::shell_quoted(profile[point].name);
  }
  throw Error(fmt::format("the profile has no progress point named {}", terminal::shell_quoted(name)),
              names.empty() ? "It has none at all; leave out --point to see why." : fmt::format("It has {}.", names));
}

void require_slices(const profile::Profile& profile) {
  profile::Nanoseconds longest{};
  for (const profile::Run& run : profile.runs) {
    if (!run.slices.empty()) return;
    longest = std::max(longest, run.duration());
  }
  throw Error(
      "no experiment lies between --from and --to",
      fmt::format("Widen the window. The longest run took {:.1f} s.", std::chrono::duration<double>(longest).count()));
}

// The tree of calls also takes gains from lines and threads. `analyse` makes those reports if they are not at hand.
template <class Analyse>
void attach_tree_gains(std::vector<analysis::Report>& reports, Analyse analyse) {
  const auto calls = std::ranges::find(reports, profile::TargetKind::kCall, &analysis::Report::by);
  if (calls == reports.end() || calls->tree.empty()) return;
  std::deque<analysis::Report> others;
  const auto report_by = [&](profile::TargetKind kind) {
    const auto made = std::ranges::find(reports, kind, &analysis::Report::by);
    return made != reports.end() ? &*made : &others.emplace_back(analyse(kind));
  };
  analysis::attach_gains(calls->tree,
                         {&*calls, report_by(profile::TargetKind::kLine), report_by(profile::TargetKind::kThread)});
}

std::vector<analysis::Report> build_kinds(const Request& request, bool all_kinds) {
  const Selection selection = select(request);
  const profile::Profile& now = selection.shown;
  const bool whole = request.window.is_whole_run();
  if (!whole) require_slices(now);
  for (const std::string& name : request.points) require_point(now, name);
  export_stacks(now, request.exports);
  std::vector<profile::TargetKind> kinds = analysis::kinds_in(now);
  const profile::TargetKind first = request.by.value_or(kinds.empty() ? profile::TargetKind::kLine : kinds.front());
  std::erase_if(kinds, [&](profile::TargetKind kind) { return kind == first || !all_kinds; });
  kinds.insert(kinds.begin(), first);
  std::vector<analysis::Report> reports;
  const auto analyse = [&](profile::TargetKind kind) {
    return analysis::analyse(now, {kind, request.split_hosts, request.points, whole});
  };
  std::ranges::transform(kinds, std::back_inserter(reports), analyse);
  if (!request.split_hosts) attach_tree_gains(reports, analyse);
  if ((all_kinds || first == profile::TargetKind::kCall) && !request.split_hosts)
    reports.front().stacks = analysis::merged_stacks(now.runs);
  for (analysis::Report& report : reports) {
    report.builds = selection.builds;
    if (selection.baseline)
      analysis::attach_before(report, analysis::analyse(*selection.baseline, {report.by, request.split_hosts}));
  }
  return reports;
}

}  // namespace

std::string default_input() {
  return access("profile.jsonl", F_OK) != 0 && access("profile.coz", F_OK) == 0 ? "profile.coz" : "profile.jsonl";
}

analysis::Report build(const Request& request) { return std::move(build_kinds(request, false).front()); }

std::vector<analysis::Report> build_all_kinds(const Request& request) {
  std::vector<analysis::Report> reports = build_kinds(request, true);
  for (analysis::Report& report : reports) report = one_target_for_a_chain(std::move(report));
  return reports;
}

analysis::Report one_target_for_a_chain(analysis::Report report) {
  for (analysis::PointReport& point : report.points)
    std::erase_if(point.targets, [](const analysis::RankedTarget& target) { return !target.same_as.empty(); });
  return report;
}

bool has_result(const analysis::Report& report) {
  const auto is_judged = [](const analysis::Finding& one) { return one.verdict != analysis::Verdict::kNotEnoughData; };
  return std::ranges::any_of(report.points,
                             [&](const auto& point) { return std::ranges::any_of(point.targets, is_judged); });
}

void require_result(const analysis::Report& report) {
  if (has_result(report)) return;
  throw Error("there is no result: no target has a verdict",
              "The warnings and notes say why. If there are none, run for longer.", exit_status::kCheckFailed);
}

}  // namespace causal::report
