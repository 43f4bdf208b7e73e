// How to get from the registers at one instruction to those of its caller.
#pragma once

#include <cstdint>

namespace causal::unwind {

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;
  std::uintptr_t link = 0;  // The link register, where the processor has one.
};

// One word, so that it is cheap to cache. The CFA is the caller's stack pointer.
struct FrameRule {
  enum Kind : std::uint8_t {
    kAbsent,  // Not yet looked up.
    kUnknown,
    kUndescribed,  // The code has no unwind table, as when it is generated at run time.
    kFromSp,       // CFA = sp + cfa_offset.
    kFromFp,       // CFA = fp + cfa_offset.
    kRealigned,    // CFA = *(fp + cfa_offset), and fp_slot counts from fp.
    kSignal,       // The kernel's frame, which holds the interrupted registers.
    kOutermost,
  };

  // A slot is where a register was saved, in words from the CFA, or else one of these.
  static constexpr std::int16_t kUnchanged = INT16_MIN;
  static constexpr std::int16_t kLost = INT16_MIN + 1;
  static constexpr std::int64_t kLargestFrame = (1 << 27) - 1;

  std::uint32_t kind : 4 = kUnknown;
  std::int32_t cfa_offset : 28 = 0;
  std::int16_t fp_slot = kUnchanged;
  std::int16_t return_slot = kUnchanged;
};

static_assert(sizeof(FrameRule) == sizeof(std::uint64_t));

}  // namespace causal::unwind
