#include "analysis/chains.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using profile::TargetId;
using profile::TargetKind;

// A function is found by its name, and the others by their location.
class Index {
 public:
  Index(const profile::Profile& profile, const Runs& runs, TargetKind kind) : kind_(kind) {
    for (const profile::Run* run : runs) {
      for (const auto& [id, samples] : run->samples) {
        const profile::Target& target = profile[id];
        if (target.kind == kind) own[kind == TargetKind::kCall ? target.location : target.function] = id;
        if (target.kind == TargetKind::kLine && kind == TargetKind::kCall) lines[target.location] = id;
        times[id] += as_double(samples.time);
      }
    }
  }

  std::optional<TargetId> find(const profile::Frame& frame) const {
    const std::string key = kind_ == TargetKind::kCall ? frame.location() : frame.function;
    for (const auto* targets : {&own, &lines}) {
      if (const auto found = targets->find(key); found != targets->end()) return found->second;
    }
    return std::nullopt;
  }

  std::unordered_map<std::string_view, TargetId> own, lines;
  std::map<TargetId, double> times;

 private:
  TargetKind kind_;
};

}  // namespace

Chains::Chains(const profile::Profile& profile, const Runs& runs, TargetKind kind) {
  if (kind != TargetKind::kCall && kind != TargetKind::kFunction) return;
  Index index(profile, runs, kind);
  std::map<std::pair<TargetId, TargetId>, double> together;  // The time in which the first calls the second.
  for (const profile::Run* run : runs) {
    const profile::Stacks& stacks = run->stacks;
    std::vector<std::optional<TargetId>> of_frame;
    of_frame.reserve(stacks.frames.size());
    for (const profile::Frame& frame : stacks.frames)
      of_frame.push_back(frame.is_in_scope() ? index.find(frame) : std::nullopt);
    const std::vector<profile::Nanoseconds> totals = stacks.total_times();
    std::vector<std::optional<TargetId>> nearest(stacks.nodes.size());  // Of each node's innermost frame in scope.
    for (profile::NodeId id = 1; id < stacks.nodes.size(); ++id) {
      const profile::Node& node = stacks.nodes[id];
      const profile::Frame& frame = stacks.frames[node.frame];
      const std::optional<TargetId> above = nearest[node.caller];
      const std::optional<TargetId> own = of_frame[node.frame];
      nearest[id] = frame.is_in_scope() ? own : above;
      if (above && own && above != own) together[{*above, *own}] += as_double(totals[id]);
      if (above && kind == TargetKind::kCall && of_frame[stacks.nodes[node.caller].frame])
        callees_[*above][frame.label()] += as_double(totals[id]);
    }
  }
  const auto link = [&](TargetId outer, TargetId inner, double time) {
    const auto [least, most] = std::minmax(index.times[outer], index.times[inner]);
    const bool is_free = !inner_.contains(outer) && !outer_.contains(inner) && innermost_of(inner) != outer;
    if (!is_free || profile[outer].kind != kind || !(std::min(time, least) > tuning::kSameSamples * most)) return;
    inner_[outer] = inner;
    outer_[inner] = outer;
  };
  // A call of code that is out of scope has just the samples of its own line.
  for (const auto& [location, line] : index.lines) {
    if (const auto call = index.own.find(location); call != index.own.end())
      link(call->second, line, index.times[line]);
  }
  for (const auto& [pair, time] : together) link(pair.first, pair.second, time);
}

TargetId Chains::innermost_of(TargetId target) const {
  while (inner_.contains(target)) target = inner_.at(target);
  return target;
}

std::vector<TargetId> Chains::members_of(TargetId target) const {
  std::vector members{innermost_of(target)};
  while (outer_.contains(members.back())) members.push_back(outer_.at(members.back()));
  return members;
}

std::string Chains::callee_of(TargetId call) const {
  const auto callees = callees_.find(call);
  if (callees == callees_.end()) return "";
  return std::ranges::max_element(callees->second, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace causal::analysis
