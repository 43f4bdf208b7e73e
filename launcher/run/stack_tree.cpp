#include "run/stack_tree.h"

#include <algorithm>

namespace causal::run {
namespace {

// If the path ends with the same frames twice in a row, drops the second time. So every frame of a stack is still in
// it, and each still follows one that called it.
void fold_repeat(std::vector<const profile::Frame*>& path) {
  for (std::ptrdiff_t length = 1; 2 * length <= std::ssize(path); ++length) {
    const auto last = path.rbegin();
    if (*last == last[length] && std::equal(last, last + length, last + length))
      return path.resize(path.size() - length);
  }
}

}  // namespace

void StackTree::add(std::span<const profile::Frame* const> frames, profile::Nanoseconds time, bool waited) {
  path_.clear();
  for (const profile::Frame* frame : frames) {
    if (path_.size() == profile::Stacks::kMostDepth) break;
    path_.push_back(frame);
    fold_repeat(path_);
  }
  profile::NodeId node = profile::kNoCaller;
  for (const profile::Frame* frame : path_) {
    const bool is_full = stacks_.nodes.size() >= profile::Stacks::kMostNodes;
    if (is_full && !frames_.contains(frame)) break;
    const auto [known, is_new_frame] = frames_.try_emplace(frame, stacks_.frames.size());
    if (is_new_frame) stacks_.frames.push_back(*frame);
    const std::uint64_t key = std::uint64_t{node} << 32 | known->second;
    if (is_full && !nodes_.contains(key)) break;
    const auto [callee, is_new_node] = nodes_.try_emplace(key, stacks_.nodes.size());
    if (is_new_node) stacks_.nodes.push_back({node, known->second});
    node = callee->second;
  }
  if (node == profile::kNoCaller) return;
  stacks_.nodes[node].time += time;
  if (waited) stacks_.nodes[node].waited += time;
}

}  // namespace causal::run
