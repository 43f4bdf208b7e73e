#include "analysis/builds.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>

#include "profile/target.h"

namespace causal::analysis {
namespace {

using Command = std::vector<std::string>;
// For each name, the versions of it that were met. There are several where hosts differ, or plug-ins share a name.
using Versions = std::map<std::string, std::set<std::string>>;

// Without its folder, which differs from checkout to checkout, or a library's version.
std::string name_of_binary(const std::string& path) {
  const std::string_view name = profile::base_name(path);
  const std::size_t suffix = name.find(".so.");
  return std::string(suffix == std::string_view::npos ? name : name.substr(0, suffix + 3));
}

// A run need not meet every binary or source file, so only what both have met can tell them apart.
bool conflict(const Versions& a, const Versions& b) {
  return std::any_of(a.begin(), a.end(), [&](const auto& entry) {
    const auto other = b.find(entry.first);
    return other != b.end() && !std::ranges::includes(entry.second, other->second) &&
           !std::ranges::includes(other->second, entry.second);
  });
}

// What is known of the code that some runs ran.
class Code {
 public:
  void add(const profile::Run& run) {
    for (const auto& [path, ids] : run.build_ids) {
      binaries_[name_of_binary(path)].insert(ids.begin(), ids.end());
      ids_.insert(ids.begin(), ids.end());
    }
    for (const auto& [id, target] : run.described) {
      if (!target.file_hash.empty()) sources_[profile::source_place(target).file].insert(target.file_hash);
    }
  }

  // Sources count only for want of build ids: editing one changes nothing until it is built.
  bool is_rebuild_of(const Code& other) const {
    return ids_.empty() || other.ids_.empty() ? conflict(sources_, other.sources_)
                                              : conflict(binaries_, other.binaries_);
  }

  bool may_be(const Code& other) const {
    const bool related = std::any_of(ids_.begin(), ids_.end(), [&](const auto& id) { return other.ids_.contains(id); });
    return (related || (ids_.empty() && other.ids_.empty())) && !is_rebuild_of(other);
  }

 private:
  Versions binaries_;
  Versions sources_;
  std::set<std::string> ids_;
};

// Runs that went on at once, each in a role of its own: ranks, hosts, or a server and its client.
struct Job {
  std::vector<std::size_t> runs;
  std::set<std::tuple<std::string, std::optional<int>, std::string>> roles;
  profile::Nanoseconds end{};
  std::string label;
  std::set<Command> commands;
  Code code;
};

std::vector<Job> jobs_in(const profile::Profile& profile) {
  std::vector<std::size_t> order(profile.runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return profile.runs[index].startup.time; });
  std::vector<Job> jobs;
  for (const std::size_t index : order) {
    const profile::Run& run = profile.runs[index];
    const profile::Startup& startup = run.startup;
    const std::tuple role(startup.host, startup.rank, startup.command.empty() ? "" : startup.command.front());
    const bool joins = !jobs.empty() && startup.time < jobs.back().end && startup.label == jobs.back().label &&
                       !jobs.back().roles.contains(role);
    if (!joins) jobs.push_back({.label = startup.label});
    Job& job = jobs.back();
    job.runs.push_back(index);
    job.roles.insert(role);
    job.end = std::max(job.end, startup.time + run.duration());
    job.commands.insert(startup.command);
    job.code.add(run);
  }
  return jobs;
}

void summarise(Build& build, const profile::Profile& profile) {
  std::set<std::pair<std::string, std::string>> binaries;
  for (const std::size_t index : build.runs) {
    const profile::Run& run = profile.runs[index];
    build.experiments += run.slices.size();
    build.time = run.startup.time;
    for (const auto& [path, ids] : run.build_ids) {
      for (const std::string& id : ids) binaries.emplace(path, id);
    }
  }
  for (const auto& [path, id] : binaries) build.binaries.push_back({path, id});
  build.label = profile.runs[build.runs.front()].startup.label;
  build.command = profile.runs[build.runs.front()].startup.command;
}

// Runs that began at the same time are in the order in which they were read.
auto recency(const Build& build) { return std::pair(build.time, build.runs.back()); }

}  // namespace

std::vector<Build> find_builds(const profile::Profile& profile) {
  std::vector<Build> builds;
  std::vector<Code> codes;
  std::map<std::pair<std::string, std::set<Command>>, std::vector<std::size_t>> by_load;  // The last one run is last.
  for (const Job& job : jobs_in(profile)) {
    std::vector<std::size_t>& alike = by_load[{job.label, job.commands}];
    const auto same = std::find_if(alike.rbegin(), alike.rend(), [&](auto one) { return job.code.may_be(codes[one]); });
    if (same == alike.rend()) {
      alike.push_back(builds.size());
      builds.push_back({.number = builds.size() + 1});
      codes.emplace_back();
    } else {
      std::rotate(same.base() - 1, same.base(), alike.end());
    }
    for (const std::size_t index : job.runs) {
      builds[alike.back()].runs.push_back(index);
      codes[alike.back()].add(profile.runs[index]);
    }
  }
  for (Build& build : builds) summarise(build, profile);
  return builds;
}

BuildNumbers latest_builds(const profile::Profile& profile, const std::vector<Build>& builds, bool each_host) {
  std::vector<std::tuple<profile::Nanoseconds, std::size_t, const Build*>> runs;
  for (const Build& build : builds) {
    for (const std::size_t index : build.runs) runs.emplace_back(profile.runs[index].startup.time, index, &build);
  }
  std::sort(runs.rbegin(), runs.rend());
  BuildNumbers latest;
  std::set<std::pair<std::size_t, std::string>> served;
  std::vector<Code> later;
  for (const auto& [time, index, build] : runs) {
    const profile::Run& run = profile.runs[index];
    const bool is_last_of_input = served.emplace(run.input, each_host ? run.startup.host : "").second;
    if (!is_last_of_input || latest.contains(build->number)) continue;
    Code code;
    for (const std::size_t member : build->runs) code.add(profile.runs[member]);
    if (!each_host && std::ranges::any_of(later, [&](const Code& one) { return one.is_rebuild_of(code); })) continue;
    latest.insert(build->number);
    later.push_back(std::move(code));
  }
  return latest;
}

BuildNumbers previous_build(const std::vector<Build>& builds, const BuildNumbers& shown) {
  if (shown.empty()) return {};
  const Build* oldest = &builds[*shown.begin() - 1];
  for (const std::size_t number : shown) {
    if (recency(builds[number - 1]) < recency(*oldest)) oldest = &builds[number - 1];
  }
  const auto merit = [&](const Build& one) {
    return std::tuple(one.experiments > 0, one.command == oldest->command, recency(one));
  };
  const Build* best = nullptr;
  for (const Build& build : builds) {
    if (recency(build) < recency(*oldest) && (best == nullptr || merit(*best) < merit(build))) best = &build;
  }
  return best != nullptr ? BuildNumbers{best->number} : BuildNumbers{};
}

profile::Profile only_builds(profile::Profile profile, const std::vector<Build>& builds, const BuildNumbers& numbers) {
  if (numbers.size() == builds.size()) return profile;
  std::set<std::size_t> kept;
  for (const std::size_t number : numbers) kept.insert(builds[number - 1].runs.begin(), builds[number - 1].runs.end());
  std::vector<profile::Run> runs;
  runs.reserve(kept.size());
  for (const std::size_t index : kept) runs.push_back(std::move(profile.runs[index]));
  profile.runs = std::move(runs);
  for (profile::KnownTarget& target : profile.targets) target = {{target.kind, target.location}};
  for (const profile::Run& run : profile.runs) {
    for (const auto& [id, said] : run.described) {
      profile::KnownTarget& target = profile.targets[static_cast<std::size_t>(id)];
      if (!said.function.empty()) target.function = said.function;
      if (!said.text.empty()) target.text = said.text;
      if (!said.file_hash.empty()) target.file_hash = said.file_hash;
    }
  }
  return profile;
}

}  // namespace causal::analysis
