// Adds samples to the tree of a run's stacks.
#pragma once

#include <span>
#include <unordered_map>

#include "profile/stacks.h"

namespace causal::run {

class StackTree {
 public:
  explicit StackTree(profile::Stacks& stacks) : stacks_(stacks) {}

  // `frames` are outermost first. Recursion is folded.
  void add(std::span<const profile::Frame* const> frames, profile::Nanoseconds time, bool waited);

 private:
  profile::Stacks& stacks_;
  std::unordered_map<const profile::Frame*, profile::FrameId> frames_;
  std::unordered_map<std::uint64_t, profile::NodeId> nodes_;  // By caller and frame.
  std::vector<const profile::Frame*> path_;
};

}  // namespace causal::run
