#include "report/report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "analysis/analyse.h"
#include "analysis/before.h"
#include "cli/error.h"
#include "cli/terminal.h"
#include "profile/reader.h"

namespace causal::report {
namespace {

constexpr std::size_t kMostPointsListed = 20;

profile::Profile read(const std::vector<std::string>& paths, const std::vector<std::string>& only_runs) {
  profile::Reader reader(only_runs);
  for (const std::string& path : paths) reader.read_file(path);
  return std::move(reader).finish();
}

void require_point(const profile::Profile& profile, const std::string& name) {
  std::string names;
  for (std::size_t i = 0; i < profile.points.size(); ++i) {
    if (profile.points[i].name == name) return;
    if (i < kMostPointsListed) names += (i == 0 ? "" : ", ") + cli::shell_quoted(profile.points[i].name);
  }
  throw Error(fmt::format("the profile has no progress point named {}", cli::shell_quoted(name)),
              names.empty() ? "It has none at all; leave out --point to see why." : fmt::format("It has {}.", names));
}

std::vector<analysis::Report> build_kinds(const Request& request, bool all_kinds) {
  const profile::Profile now = read(request.inputs, request.only_runs);
  const profile::Profile before = read(request.baselines, {});
  for (const std::string& name : request.points) require_point(now, name);
  std::vector<profile::TargetKind> kinds = analysis::kinds_in(now);
  const profile::TargetKind first = request.by.value_or(kinds.empty() ? profile::TargetKind::kLine : kinds.front());
  std::erase_if(kinds, [&](profile::TargetKind kind) { return kind == first || !all_kinds; });
  kinds.insert(kinds.begin(), first);
  std::vector<analysis::Report> reports;
  for (const profile::TargetKind kind : kinds) {
    reports.push_back(analysis::analyse(now, {kind, request.split_hosts, request.points}));
    if (request.baselines.empty()) continue;
    analysis::attach_before(reports.back(), analysis::analyse(before, {kind, request.split_hosts}));
  }
  return reports;
}

}  // namespace

std::string default_input() {
  return access("profile.jsonl", F_OK) != 0 && access("profile.coz", F_OK) == 0 ? "profile.coz" : "profile.jsonl";
}

analysis::Report build(const Request& request) { return std::move(build_kinds(request, false).front()); }

std::vector<analysis::Report> build_all_kinds(const Request& request) { return build_kinds(request, true); }

}  // namespace causal::report
