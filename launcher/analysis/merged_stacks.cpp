#include "analysis/merged_stacks.h"

namespace causal::analysis {

profile::Stacks merged_stacks(const std::vector<profile::Run>& runs) {
  profile::Stacks merged;
  std::map<profile::Frame, profile::FrameId> frames;
  std::map<std::pair<profile::NodeId, profile::FrameId>, profile::NodeId> nodes;
  for (const profile::Run& run : runs) {
    const std::vector<profile::Nanoseconds> totals = run.stacks.total_times();
    std::vector<profile::NodeId> merged_ids(totals.size());
    for (profile::NodeId id = 1; id < totals.size(); ++id) {
      if (totals[id].count() == 0) continue;
      const profile::Node& own = run.stacks.nodes[id];
      const auto [frame, is_new_frame] = frames.try_emplace(run.stacks.frame_of(id), merged.frames.size());
      if (is_new_frame) merged.frames.push_back(frame->first);
      const auto [node, is_new] = nodes.try_emplace({merged_ids[own.caller], frame->second}, merged.nodes.size());
      if (is_new) merged.nodes.push_back({merged_ids[own.caller], frame->second});
      merged_ids[id] = node->second;
      merged.nodes[node->second].time += own.time;
      merged.nodes[node->second].waited += own.waited;
    }
  }
  return merged;
}

}  // namespace causal::analysis
