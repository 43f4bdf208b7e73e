// How to get from the registers at one instruction to those of its caller.
#pragma once

#include <ucontext.h>

#include <bit>
#include <cstdint>
#include <optional>

namespace causal::unwind {

struct Registers {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;
  std::uintptr_t link = 0;              // The link register, where the processor has one.
  const ucontext_t* context = nullptr;  // The other registers, while the signal handler that was given them runs.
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
    kComputed,     // The word is a ComputedRule.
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

// The rule for a frame that no compiler would make. It takes the same word, with less room for each number.
struct ComputedRule {
  enum Form : std::uint8_t {
    kSum,      // CFA = base + offset.
    kLoaded,   // CFA = *(base + offset) + 8 * words_added.
    kIndexed,  // CFA = *(sp + 8 * base + offset) + 8 * words_added.
  };

  static constexpr std::int64_t kUnchanged = -512;
  static constexpr std::int64_t kLost = -511;

  // Nothing if a number does not fit. `base` is a register's DWARF number.
  static std::optional<ComputedRule> of(Form form, std::uint64_t base, std::int64_t offset, std::int64_t added) {
    const ComputedRule rule{.form = form, .base = base, .offset = offset, .words_added = added / 8};
    const bool fits = rule.base == base && rule.offset == offset && std::int64_t{rule.words_added} * 8 == added;
    return fits ? std::optional(rule) : std::nullopt;
  }

  // Takes slots as a FrameRule has them. False if the return address is lost.
  bool set_slots(std::int16_t fp, std::int16_t return_address) {
    const auto narrow = [](std::int64_t slot) {
      return slot == FrameRule::kUnchanged ? kUnchanged : slot > kLost && slot < -kLost ? slot : kLost;
    };
    fp_slot = narrow(fp);
    return_slot = narrow(return_address);
    return return_slot != kLost;
  }

  // The rule that does the rest, given the CFA in place of the frame pointer.
  FrameRule from_cfa() const {
    const auto widen = [](std::int64_t slot) {
      return slot == kUnchanged ? FrameRule::kUnchanged
             : slot == kLost    ? FrameRule::kLost
                                : static_cast<std::int16_t>(slot);
    };
    return {FrameRule::kFromFp, 0, widen(fp_slot), widen(return_slot)};
  }

  static ComputedRule unpack(FrameRule rule) { return std::bit_cast<ComputedRule>(rule); }
  FrameRule packed() const { return std::bit_cast<FrameRule>(*this); }

  std::uint64_t kind : 4 = FrameRule::kComputed;
  std::uint64_t form : 2 = kSum;
  std::uint64_t base : 5 = 0;
  std::int64_t offset : 23 = 0;
  std::int64_t words_added : 10 = 0;
  std::int64_t fp_slot : 10 = kUnchanged;
  std::int64_t return_slot : 10 = kUnchanged;
};

}  // namespace causal::unwind
