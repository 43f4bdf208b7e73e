// The calling contexts of a run's samples, as a tree whose roots are processes, and then threads.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "profile/target.h"

namespace causal::profile {

struct Frame {
  enum class Role { kInScope, kOutOfScope, kThread, kProcess };

  Role role = Role::kInScope;
  std::string function;  // Or the name of the thread or the process, as a target has it. Empty if there is no symbol.
  std::string file;
  std::uint32_t line = 0;
  std::string binary;
  bool inlined = false;  // Into the frame of its caller.

  auto operator<=>(const Frame&) const = default;
  bool is_in_scope() const { return role == Role::kInScope; }
  std::string location() const { return file + ':' + std::to_string(line); }
  // Its function, or else its binary in brackets.
  std::string label() const {
    return !function.empty() ? function : '[' + std::string(binary.empty() ? "unknown" : base_name(binary)) + ']';
  }
};

// Indices into Stacks::frames and Stacks::nodes. A stack is the node of its innermost frame.
using FrameId = std::uint32_t;
using NodeId = std::uint32_t;
inline constexpr NodeId kNoCaller = 0;

struct Node {
  NodeId caller = kNoCaller;  // Always an earlier node.
  FrameId frame = 0;
  Nanoseconds time{};    // Of the samples that end here, summed over threads.
  Nanoseconds waited{};  // The part of that spent waiting for a timer, a device or an outside peer.
};

struct Stacks {
  // Of a run. A stack that would need more is cut short, so that a long run's profile stays small.
  static constexpr std::size_t kMostNodes = 200'000;
  static constexpr std::size_t kMostDepth = 1000;

  std::vector<Frame> frames;
  std::vector<Node> nodes{1};  // The first stands for kNoCaller, and has no frame.

  const Frame& frame_of(NodeId node) const { return frames[nodes[node].frame]; }

  // For each node, its time with that of all its callees.
  std::vector<Nanoseconds> total_times() const {
    std::vector<Nanoseconds> totals(nodes.size());
    for (std::size_t node = nodes.size(); node-- > 1;) totals[nodes[node].caller] += totals[node] += nodes[node].time;
    return totals;
  }
};

}  // namespace causal::profile
