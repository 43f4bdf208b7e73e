#include "run/recent_stacks.h"

#include <algorithm>
#include <map>
#include <set>

namespace causal::run {
namespace {

// Outermost first.
std::vector<BusyPlace> places_on(const profile::Stacks& stacks, profile::NodeId node) {
  std::vector<BusyPlace> places;
  for (; node != profile::kNoCaller; node = stacks.nodes[node].caller) {
    const profile::Frame& frame = stacks.frame_of(node);
    if (!frame.is_in_scope()) continue;
    if (frame.line != 0) places.push_back({frame.location(), frame.function, true});
    if (!frame.inlined && !frame.function.empty() && frame.function != "main")
      places.push_back({frame.function, frame.function});
  }
  std::ranges::reverse(places);
  return places;
}

}  // namespace

double seconds_of(const std::string& name, const std::vector<BusyPlace>& places) {
  const auto place = std::ranges::find(places, name, &BusyPlace::name);
  return place != places.end() ? place->seconds : 0;
}

std::vector<BusyPlace> RecentStacks::places(const std::string& caller) const {
  std::vector<BusyPlace> all;
  std::map<std::string, std::size_t> indices;
  double total = 0;
  for (profile::NodeId id = 1; id < stacks_.nodes.size(); ++id) {
    const profile::Node& node = stacks_.nodes[id];
    const profile::Node before = id < before_.size() ? before_[id] : profile::Node{};
    const double seconds =
        std::chrono::duration<double>(node.time - before.time - (node.waited - before.waited) * 0.9).count();
    if (node.time == before.time) continue;
    const std::vector<BusyPlace> stack = places_on(stacks_, id);
    if (!stack.empty()) total += seconds;
    std::set<std::size_t> counted;  // Recursion counts once.
    bool is_within = caller.empty();
    for (const BusyPlace& place : stack) {
      if (place.name == caller) is_within = true;
      if (place.name == caller || !is_within) continue;
      const auto [entry, is_new] = indices.try_emplace(place.name, all.size());
      if (is_new) all.push_back(place);
      if (counted.insert(entry->second).second) all[entry->second].seconds += seconds;
    }
  }
  for (BusyPlace& place : all) place.share = place.seconds / total;
  std::ranges::stable_sort(all, std::greater(), &BusyPlace::seconds);
  return all;
}

}  // namespace causal::run
