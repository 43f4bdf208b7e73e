// What a heap file holds. docs/heap.md gives the format.
#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heap/sums.h"

namespace causal::heap {

inline constexpr std::string_view kFormatName = "causal-heap";
inline constexpr int kFormatVersion = 1;
inline constexpr std::string_view kDefaultFile = "causal.heap";

using Nanoseconds = std::chrono::nanoseconds;

struct Frame {
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string binary;
  std::uint64_t address = 0;  // In the binary; kept only where there is no name to give.
  bool inlined = false;       // Into the frame of its caller.
  bool user = false;
  auto operator<=>(const Frame&) const = default;
};

// Index into Recording::nodes: a stack is the node of its innermost frame.
using Stack = std::uint32_t;

// As a caller, it marks an outermost frame. As a stack, it has the blocks of which no frame is known.
inline constexpr Stack kNoStack = 0;

struct Node {
  Stack caller = kNoStack;  // Always lower than the node's own index.
  std::uint32_t frame = 0;
  auto operator<=>(const Node&) const = default;
};

struct AllocatorTotals {
  Nanoseconds elapsed{};
  std::int64_t in_use = 0;
  std::int64_t held = 0;
  std::int64_t attributed = 0;

  // An estimate of the attributed bytes may pass the whole.
  double attributed_share() const {
    return attributed >= in_use ? 1 : static_cast<double>(attributed) / static_cast<double>(in_use);
  }
};

struct Snapshot {
  enum class Kind { kInterval, kPeak, kExit, kNamed };
  static constexpr std::array<std::string_view, 4> kKindNames{"interval", "peak", "exit", "named"};

  Kind kind = Kind::kInterval;
  std::string own_name;
  Nanoseconds elapsed{};
  std::optional<Nanoseconds> own_time;
  std::optional<std::int64_t> resident;
  std::int64_t profiler_bytes = 0;
  std::optional<AllocatorTotals> allocator;
  std::map<Stack, Sums> changes;  // Since the process's previous snapshot in the file.

  std::string_view kind_name() const { return kKindNames[static_cast<std::size_t>(kind)]; }
  std::string_view name() const { return kind == Kind::kNamed ? own_name : kind_name(); }
  Nanoseconds time() const { return own_time.value_or(elapsed); }
};

struct Process {
  std::int64_t pid = 0;
  std::int64_t parent = 0;
  std::string program;
  std::string allocator;
  std::vector<Snapshot> snapshots;  // In the file's order. Of several peaks, the last is the true one.
};

struct Header {
  std::vector<std::string> command;
  Nanoseconds started{};  // Since the Unix epoch.
  std::int64_t sample_bytes = 0;
  std::string session;  // How `causal heap --snapshot` reaches the run.
};

struct Recording {
  Header header;
  std::vector<Frame> frames{Frame{}};
  std::vector<Node> nodes{Node{}};
  std::vector<Process> processes;
  std::map<std::string, std::string> source_hashes;  // Of the user's source files, as they were at the run.
  std::vector<std::string> notes;
};

}  // namespace causal::heap
