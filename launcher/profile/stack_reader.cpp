#include "profile/stack_reader.h"

#include <algorithm>

#include "profile/names.h"

namespace causal::profile {
namespace {

constexpr double kLongestTotal = 1e18;  // Of all of a run's stacks, so that no sum of them overflows.

}  // namespace

bool StackReader::is_for_stacks(const ParsedRecord& record) {
  return record.has("frame") || record.has("nodes") || record.has("stacks");
}

void StackReader::take_frame(const ParsedRecord& record, Stacks& stacks) {
  const auto number = [&](std::string_view key) { return static_cast<double>(record.number(key).value_or(0)); };
  if (!frames_.try_emplace(number("frame"), stacks.frames.size()).second) return;
  const auto* role = std::ranges::find(kRoleNames, record.text("role"));
  stacks.frames.push_back(
      {role != kRoleNames.end() ? static_cast<Frame::Role>(role - kRoleNames.begin()) : Frame::Role::kOutOfScope,
       std::string(record.text("function")), std::string(record.text("file")),
       static_cast<std::uint32_t>(std::clamp(number("line"), 0.0, 1e9)), std::string(record.text("binary")),
       number("inlined") != 0});
}

void StackReader::take(const ParsedRecord& record, double share, Stacks& stacks) {
  if (record.has("frame")) return take_frame(record, stacks);
  const std::vector<double> nodes = record.numbers("nodes");
  for (std::size_t i = 0; i + 2 < nodes.size(); i += 3) {
    const auto caller = nodes_.find(nodes[i + 1]);
    const auto frame = frames_.find(nodes[i + 2]);
    if (caller == nodes_.end() || frame == frames_.end()) continue;
    const Node node{caller->second, frame->second};
    const std::size_t depth = depths_[node.caller] + 1;
    if (depth > Stacks::kMostDepth || !nodes_.try_emplace(nodes[i], stacks.nodes.size()).second) continue;
    stacks.nodes.push_back(node);
    depths_.push_back(depth);
  }
  const std::vector<double> times = record.numbers("stacks");
  for (std::size_t i = 0; i + 2 < times.size(); i += 3) {
    const auto node = nodes_.find(times[i]);
    if (node == nodes_.end() || node->second == kNoCaller) continue;
    const double time = std::clamp(times[i + 1] * share, 0.0, std::max(0.0, kLongestTotal - total_));
    total_ += time;
    stacks.nodes[node->second].time += Nanoseconds(static_cast<std::int64_t>(time));
    stacks.nodes[node->second].waited +=
        Nanoseconds(static_cast<std::int64_t>(std::clamp(times[i + 2] * share, 0.0, time)));
  }
}

}  // namespace causal::profile
