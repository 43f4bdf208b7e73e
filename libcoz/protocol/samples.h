// The samples that threads send to the launcher.
#pragma once

#include <span>

#include "protocol/inline_waits.h"
#include "protocol/modules.h"

namespace causal::protocol {

// Waits that do not shrink when the program's own code gets faster.
enum class WaitClass : std::uint8_t { kNone, kSleep, kFile, kNetwork, kTimeout };

// Why the walk of a stack ended.
enum class WalkEnd : std::uint8_t { kOutermostFrame, kNoUnwindTable, kOutOfReach };

// What tells one kind of thread from another.
struct ThreadKind {
  std::uint64_t key = 0;  // The same for threads of one program that have one name, or have none and were made alike.
  char name[16]{};        // Empty unless the thread was given a name of its own. It may lack its final zero.
};

struct Sample {
  static constexpr std::size_t kMostFrames = 117;  // So that a slot takes a kilobyte.

  delay::Site site{};
  Duration age{};
  Duration weight{};
  ThreadName thread{};  // As its own process numbers it.
  ThreadKind thread_kind;
  WaitClass wait = WaitClass::kNone;
  Flag in_call = 0;
  Flag blocked = 0;          // For most of the call.
  Flag waited_for_peer = 0;  // It stands for a wait for another thread of the run, and counts for no target.
  Flag talks_outside = 0;    // Since its last sample, the thread has used a socket that brings load from outside.
  std::uint16_t depth = 0;
  ModuleId program{};  // The executable of its process.
  ModuleId binary{};   // The one whose code ran, or made the wrapped call.
  WalkEnd walk_end{};
  CodeAddress frames[kMostFrames]{};  // Innermost first. A deeper stack loses its middle.

  std::span<const CodeAddress> stack() const { return {frames, depth}; }
};

struct SampleQueue {
  static constexpr std::uint64_t kSize = 4096;

  struct Slot {
    std::atomic<std::uint64_t> number;  // From 1; written last.
    Sample sample;
  };

  alignas(64) Relaxed<std::uint64_t> written;
  alignas(64) Slot slots[kSize];
};

}  // namespace causal::protocol
