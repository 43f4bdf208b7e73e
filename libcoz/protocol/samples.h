// The samples that threads send to the launcher.
#pragma once

#include "protocol/inline_waits.h"
#include "protocol/modules.h"

namespace causal::protocol {

// Waits that do not shrink when the program's own code gets faster.
enum class WaitClass : std::uint8_t { kNone, kSleep, kFile, kNetwork, kTimeout };

// Why the walk of a stack ended. A walk that has reached code in scope may also end there.
enum class WalkEnd : std::uint8_t { kOutermostFrame, kNoUnwindTable, kOutOfReach };

struct Sample {
  static constexpr std::size_t kMostFrames = 58;

  delay::Site site{};
  Duration age{};
  Duration weight{};
  ThreadName thread{};  // As its own process numbers it.
  WaitClass wait = WaitClass::kNone;
  Flag in_call = 0;
  Flag blocked = 0;  // For most of the call.
  std::uint16_t depth = 0;
  ModuleId program{};  // The executable of its process.
  WalkEnd walk_end{};
  CodeAddress frames[kMostFrames]{};  // Innermost first.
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
