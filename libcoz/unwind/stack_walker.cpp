#include "unwind/stack_walker.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "unwind/eh_frame.h"
#include "unwind/rule_cache.h"

namespace causal::unwind {
namespace {

constinit RuleCache cache{};
constexpr FrameRule kNoTable{.kind = FrameRule::kUndescribed};

enum class Address { kBeingExecuted, kInsideCall };

[[gnu::noinline]] FrameRule look_up_rule(std::uintptr_t address, Address kind) {
  dl_find_object object;
  // Not cached: a library may yet be loaded here.
  if (_dl_find_object(reinterpret_cast<void*>(address), &object) != 0) return kNoTable;

  std::optional<FrameRule> rule;
  void* const header = object.dlfo_eh_frame;
  if (is_unmarked_signal_return(address)) {
    rule = FrameRule{.kind = FrameRule::kSignal};
  } else if (header != nullptr && _dl_find_object(header, &object) == 0) {
    // Asked again because an executable with gaps is reported one segment at a time.
    const std::span image(static_cast<const std::uint8_t*>(object.dlfo_map_start),
                          static_cast<const std::uint8_t*>(object.dlfo_map_end));
    rule = find_frame_rule(image, reinterpret_cast<std::uintptr_t>(header), address);
  }
  if (!rule) rule = kind == Address::kBeingExecuted ? rule_for_undescribed_leaf(address) : kNoTable;
  cache.insert(address, *rule);
  return *rule;
}

// The part of a stack that is in use, and therefore mapped. It is at least a word long.
class LiveStack {
 public:
  LiveStack(std::uintptr_t low, std::uintptr_t high) : low_(low), last_(high - low - sizeof low) {}

  bool holds_word(std::uintptr_t address) const { return address - low_ <= last_; }

  bool read(std::uintptr_t address, std::uintptr_t& word) const {
    if (!holds_word(address)) [[unlikely]]
      return false;
    std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
    return true;
  }

 private:
  std::uintptr_t low_;
  std::uintptr_t last_;
};

std::uintptr_t slot_address(std::uintptr_t base, std::intptr_t slot) { return base + slot * sizeof base; }

bool is_ordinary(FrameRule rule) { return rule.kind == FrameRule::kFromSp || rule.kind == FrameRule::kFromFp; }

// It leaves `frame` as it was if it fails.
[[gnu::always_inline]] inline bool step_to_caller(FrameRule rule, LiveStack stack, Registers& frame) {
  std::uintptr_t cfa = (rule.kind == FrameRule::kFromSp ? frame.sp : frame.fp) + rule.cfa_offset;
  std::uintptr_t fp_base = cfa;
  if (rule.kind == FrameRule::kRealigned) [[unlikely]] {
    if (!stack.read(cfa, cfa)) return false;
    fp_base = frame.fp;
  }

  if (rule.return_slot == FrameRule::kUnchanged) [[unlikely]] {
    if (frame.link == 0 || cfa < frame.sp) return false;
    frame.pc = frame.link;
  } else if (cfa <= frame.sp || !stack.read(slot_address(cfa, rule.return_slot), frame.pc)) {
    return false;
  }
  if (rule.fp_slot != FrameRule::kUnchanged &&
      (rule.fp_slot == FrameRule::kLost || !stack.read(slot_address(fp_base, rule.fp_slot), frame.fp))) {
    frame.fp = 0;
  }
  frame.pc = plain_return_address(frame.pc);
  frame.sp = cfa;
  frame.link = 0;
  return true;
}

bool step_to_interrupted(LiveStack stack, Registers& frame) {
  const std::uintptr_t context = frame.sp + kSignalContextOffset;
  if (context % alignof(ucontext_t) != 0 || !stack.holds_word(context) ||
      !stack.holds_word(context + sizeof(ucontext_t)))
    return false;
  frame = interrupted_registers(*reinterpret_cast<const ucontext_t*>(context));
  return true;
}

// Takes the steps that are cached and ordinary, which are nearly all, in a loop small enough to stay in registers.
// `next[-1]` is the address of `frame`, before and after. Returns the new `next`.
[[gnu::noinline]] std::uintptr_t* take_ordinary_steps(LiveStack stack, Registers& frame, std::uintptr_t* next,
                                                      const std::uintptr_t* end) {
  Registers current{frame.pc, frame.sp, frame.fp};
  std::uintptr_t* const first = next;
  for (std::uintptr_t address = next[-1]; next != end && current.pc != 0; *next++ = address = current.pc - 1) {
    const FrameRule rule = cache.find(address);
    if (!is_ordinary(rule) || !step_to_caller(rule, stack, current)) break;
  }
  if (next != first) frame = current;
  return next;
}

}  // namespace

Walk walk_stack(Registers from, StackBounds bounds, std::uintptr_t* addresses, std::size_t capacity,
                WithoutTables without_tables) {
  if (capacity == 0) return {};
  addresses[0] = from.pc;
  if (from.sp < bounds.low || from.sp >= bounds.high || bounds.high - from.sp < sizeof from.sp) return {1, false};

  // In an epilogue, a rule may still name a slot that has been popped into the red zone.
  const LiveStack stack(from.sp - std::min(kRedZone, from.sp - bounds.low), bounds.high);
  Registers frame = from;
  for (std::size_t depth = 1;; ++depth) {
    depth = take_ordinary_steps(stack, frame, addresses + depth, addresses + capacity) - addresses;
    if (frame.pc == 0 && depth > 1) return {depth - 1, true};  // Some threads' first frames end so, and not by a rule.

    std::uintptr_t address = addresses[depth - 1];
    FrameRule rule = cache.find(address);
    if (rule.kind == FrameRule::kAbsent) {
      rule = look_up_rule(address, depth == 1 ? Address::kBeingExecuted : Address::kInsideCall);
    }
    if (rule.kind == FrameRule::kUndescribed && without_tables == WithoutTables::kTrustFramePointer) {
      rule = kFramePointerRule;
    }
    if (rule.kind >= FrameRule::kFromSp && rule.kind <= FrameRule::kRealigned && step_to_caller(rule, stack, frame)) {
      address = frame.pc - 1;
    } else if (rule.kind == FrameRule::kSignal && step_to_interrupted(stack, frame)) {
      address = frame.pc;
    } else {
      return {depth, rule.kind == FrameRule::kOutermost};
    }
    if (depth == capacity) return {depth, false};
    addresses[depth] = address;
  }
}

// A saved frame pointer counts only if a frame is found by it. In other code that register holds anything.
std::size_t find_deciding_slots(Registers from, StackBounds bounds, std::uintptr_t* slots, std::size_t capacity) {
  if (from.sp < bounds.low || from.sp >= bounds.high || bounds.high - from.sp < sizeof from.sp) return 0;
  const LiveStack stack(from.sp, bounds.high);
  Registers frame{from.pc, from.sp, from.fp};
  std::uintptr_t fp_slot = 0;
  std::size_t count = 0;
  for (std::uintptr_t address = from.pc; frame.pc != 0; address = frame.pc - 1) {
    const FrameRule rule = cache.find(address);
    if (rule.kind == FrameRule::kOutermost) break;
    const bool uses_fp = rule.kind == FrameRule::kFromFp && count > 0;
    if (!is_ordinary(rule) || (uses_fp && (fp_slot == 0 || frame.fp == 0)) || capacity - count < 2 ||
        !step_to_caller(rule, stack, frame))
      return 0;
    if (uses_fp) slots[count++] = fp_slot;
    slots[count++] = slot_address(frame.sp, rule.return_slot);
    if (rule.fp_slot != FrameRule::kUnchanged) fp_slot = slot_address(frame.sp, rule.fp_slot);
  }
  return count;
}

void forget_cached_rules() { cache.clear(); }

}  // namespace causal::unwind
