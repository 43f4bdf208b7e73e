#include "analysis/parts.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "analysis/tuning.h"

namespace causal::analysis {
namespace {

using profile::Frame;
using profile::NodeId;
using profile::TargetId;
using profile::TargetKind;
using MaybeTarget = std::optional<TargetId>;

// For each of the run's frames, the sampled target of this kind that it stands for.
std::vector<MaybeTarget> targets_of_frames(const profile::Profile& profile, const profile::Run& run, TargetKind kind) {
  std::unordered_map<std::string_view, TargetId> ids;
  for (const auto& [id, samples] : run.samples) {
    if (profile[id].kind == kind) ids[kind == TargetKind::kFunction ? profile[id].function : profile[id].location] = id;
  }
  const Frame::Role role = kind == TargetKind::kThread    ? Frame::Role::kThread
                           : kind == TargetKind::kProcess ? Frame::Role::kProcess
                                                          : Frame::Role::kInScope;
  std::vector<MaybeTarget> targets;
  targets.reserve(run.stacks.frames.size());
  for (const Frame& frame : run.stacks.frames) {
    const bool by_place = kind == TargetKind::kLine || kind == TargetKind::kCall;
    const auto found = frame.role != role ? ids.end() : ids.find(by_place ? frame.location() : frame.function);
    targets.push_back(found != ids.end() ? MaybeTarget(found->second) : std::nullopt);
  }
  return targets;
}

std::size_t place_of(const profile::Run& run, const std::string& point) {
  return std::ranges::find(run.runtime.points, point) - run.runtime.points.begin();
}

// The share of a target's time that fell in the point's baselines.
double share_in_baselines(const profile::SampleTotals& totals, std::size_t place) {
  return std::min(as_double(profile::entry_of(totals.baseline_time, place)) / std::max(as_double(totals.time), 1.0),
                  1.0);
}

// Stacks are known only for the whole run, and this takes out what ran in other phases. A line mostly gets the `usual`
// share, that of its thread, which is known from more samples.
double share_of_line(const profile::SampleTotals& totals, std::size_t place, double usual) {
  const double own = share_in_baselines(totals, place);
  return usual > 0 ? usual * beyond_chance(own / usual, totals.count * usual) : own;
}

}  // namespace

double beyond_chance(double ratio, double samples) {
  const double chance = 1 / std::max(samples, 1e-6) + tuning::kActivityMismatch * tuning::kActivityMismatch;
  const double gap = std::max(std::pow(ratio - 1, 2), 1e-12);
  return std::lerp(1.0, ratio, std::max(0.0, 1 - tuning::kClearPhase * chance / gap));
}

double activity_of(const Spread& spread) {
  double sum = 0;
  for (const auto& [part, activity] : spread) sum += activity;
  return sum;
}

Parts::Parts(const profile::Profile& profile, const Runs& runs, const std::vector<Pair>& pairs,
             const std::string& point)
    : profile_(profile) {
  for (const profile::Run* run : runs) leaves_[run];
  choose_factors(pairs);
  double baselines = 0;
  for (const auto& [run, leaves] : leaves_)
    baselines += as_double(profile::entry_of(run->runtime.baselines, place_of(*run, point)));
  if (baselines == 0) return;
  for (auto& [run, leaves] : leaves_) divide(*run, place_of(*run, point), baselines, leaves);
}

void Parts::choose_factors(const std::vector<Pair>& pairs) {
  std::map<TargetId, double> times;
  for (const Pair& pair : pairs) {
    for (const profile::Choice& choice : pair.slices[0]->pattern) times[choice.target];
  }
  for (auto& [target, time] : times) {
    factors_.push_back(target);
    time = as_double(samples_of(target).time);
  }
  std::ranges::stable_sort(factors_, std::greater(), [&](TargetId target) { return times[target]; });
  factors_.resize(std::min(factors_.size(), tuning::kMostFactors));
  for (std::size_t index = 0; index < factors_.size(); ++index) indices_[factors_[index]] = index;
}

std::optional<std::size_t> Parts::index_of(TargetId factor) const {
  const auto found = indices_.find(factor);
  return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t Parts::find_or_add(Part part) {
  const auto [entry, is_new] = known_.try_emplace({part.factors, part.thread, part.can_be_held}, parts_.size());
  if (is_new) parts_.push_back(std::move(part));
  return entry->second;
}

void Parts::divide(const profile::Run& run, std::size_t place, double baselines, std::vector<Leaf>& leaves) {
  struct Context {
    MaybeTarget thread, line;
    NodeId last_factor = profile::kNoCaller;  // The nearest node, from this one outwards, that is a slowed call.
  };
  const profile::Stacks& stacks = run.stacks;
  const auto threads = targets_of_frames(profile_, run, TargetKind::kThread);
  const auto calls = targets_of_frames(profile_, run, TargetKind::kCall);
  const auto lines = targets_of_frames(profile_, run, TargetKind::kLine);
  const double of_run =
      as_double(profile::entry_of(run.runtime.baselines, place)) / std::max(as_double(run.sampling_time), 1.0);
  std::vector<Context> contexts(stacks.nodes.size());
  for (NodeId id = 1; id < stacks.nodes.size(); ++id) {
    const profile::Node& node = stacks.nodes[id];
    const Frame& frame = stacks.frames[node.frame];
    Context& context = contexts[id] = contexts[node.caller];
    if (frame.role == Frame::Role::kThread) context.thread = threads[node.frame];
    if (frame.is_in_scope()) context.line = lines[node.frame];
    if (const MaybeTarget call = calls[node.frame]; call && index_of(*call)) context.last_factor = id;
    if (node.time.count() == 0) continue;

    std::set<std::size_t> factors;
    const auto add = [&](MaybeTarget target) {
      if (const std::optional<std::size_t> index = target ? index_of(*target) : std::nullopt) factors.insert(*index);
    };
    add(context.thread);
    add(context.line);
    for (NodeId call = context.last_factor; call != profile::kNoCaller;
         call = contexts[stacks.nodes[call].caller].last_factor)
      add(calls[stacks.nodes[call].frame]);
    const std::size_t part = find_or_add({.factors = {factors.begin(), factors.end()},
                                          .thread = context.thread,
                                          .can_be_held = frame.role != Frame::Role::kThread});
    double share = context.thread ? share_in_baselines(run.samples.at(*context.thread), place) : of_run;
    if (context.line) share = share_of_line(run.samples.at(*context.line), place, share);
    const double activity = as_double(node.time) * share / baselines;
    parts_[part].activity += activity;
    parts_[part].waiting += as_double(node.waited) * share / baselines;
    leaves.push_back({id, part, activity, context.line});
  }
}

std::map<TargetId, Spread> Parts::spreads(TargetKind kind) const {
  std::map<TargetId, Spread> spreads;
  for (const auto& [run, leaves] : leaves_) {
    if (kind == TargetKind::kLine) {
      for (const Leaf& leaf : leaves) {
        if (leaf.line) spreads[*leaf.line][leaf.part] += leaf.activity;
      }
    }
    if (!std::set{TargetKind::kCall, TargetKind::kFunction, TargetKind::kThread, TargetKind::kProcess}.contains(kind))
      continue;
    const std::vector<profile::Node>& nodes = run->stacks.nodes;
    const std::vector<MaybeTarget> targets = targets_of_frames(profile_, *run, kind);
    std::vector<NodeId> nearest(nodes.size());  // From each node outwards, the first that is a target.
    for (NodeId id = 1; id < nodes.size(); ++id)
      nearest[id] = targets[nodes[id].frame] ? id : nearest[nodes[id].caller];
    std::vector<TargetId> on_path;
    for (const Leaf& leaf : leaves) {
      on_path.clear();
      for (NodeId id = nearest[leaf.node]; id != profile::kNoCaller; id = nearest[nodes[id].caller])
        on_path.push_back(targets[nodes[id].frame].value_or(TargetId{}));
      std::ranges::sort(on_path);
      on_path.erase(std::unique(on_path.begin(), on_path.end()), on_path.end());
      for (const TargetId target : on_path) spreads[target][leaf.part] += leaf.activity;
    }
  }
  return spreads;
}

std::map<TargetId, double> Parts::by_thread(const Spread& spread) const {
  std::map<TargetId, double> activities;
  for (const auto& [part, activity] : spread) {
    if (const MaybeTarget thread = parts_[part].thread) activities[*thread] += activity;
  }
  return activities;
}

MaybeTarget Parts::main_thread_of(const Spread& spread) const {
  const std::map<TargetId, double> threads = by_thread(spread);
  if (threads.empty()) return std::nullopt;
  return std::ranges::max_element(threads, {}, [](const auto& entry) { return entry.second; })->first;
}

double Parts::computing(const Spread& spread) const {
  double sum = 0;
  for (const auto& [part, activity] : spread)
    sum += activity > 0 ? activity * (1 - parts_[part].waiting / parts_[part].activity) : 0;
  return sum;
}

profile::SampleTotals Parts::samples_of(TargetId target) const {
  profile::SampleTotals totals;
  for (const auto& [run, leaves] : leaves_) {
    if (!run->samples.contains(target)) continue;
    totals.count += run->samples.at(target).count;
    totals.time = std::min(totals.time, profile::Nanoseconds::max() - run->samples.at(target).time) +
                  run->samples.at(target).time;
  }
  return totals;
}

}  // namespace causal::analysis
