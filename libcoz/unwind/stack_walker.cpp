#include "unwind/stack_walker.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include "unwind/rules.h"

namespace causal::unwind {
namespace {

// How many instructions of generated code one walk may read.
constexpr int kGeneratedBudget = 1024;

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
  frame.context = nullptr;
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
    const FrameRule rule = rule_cache.find(address);
    if (!is_ordinary(rule) || !step_to_caller(rule, stack, current)) break;
  }
  if (next != first) frame = current;
  return next;
}

// `base` is the value of the rule's register.
bool compute(ComputedRule rule, std::uintptr_t base, std::uintptr_t sp, LiveStack stack, std::uintptr_t& result) {
  result =
      (rule.form == ComputedRule::kIndexed ? slot_address(sp, static_cast<std::intptr_t>(base)) : base) + rule.offset;
  if (rule.form != ComputedRule::kSum && !stack.read(result, result)) return false;
  result = slot_address(result, rule.words_added);
  return true;
}

// Such rules were written by hand or inferred, so what they find must prove to be a return address.
bool step_by_computing(ComputedRule rule, std::uintptr_t base, LiveStack stack, Registers& frame) {
  Registers caller = frame;
  if (!compute(rule, base, frame.sp, stack, caller.fp) || !step_to_caller(rule.from_cfa(), stack, caller) ||
      !is_return_address(caller.pc))
    return false;
  if (rule.fp_slot == ComputedRule::kUnchanged) caller.fp = frame.fp;
  frame = caller;
  return true;
}

std::optional<std::uintptr_t> register_at_hand(const Registers& frame, unsigned number) {
  if (number == kDwarfSp) return frame.sp;
  if (number == kDwarfFp) return frame.fp;
  return frame.context != nullptr ? std::optional(register_value(*frame.context, number)) : std::nullopt;
}

// Takes the steps that are not ordinary.
class Stepper {
 public:
  Stepper(const Registers& leaf, LiveStack stack, WithoutTables without_tables)
      : leaf_(leaf), stack_(stack), trusts_fp_(without_tables == WithoutTables::kTrustFramePointer) {}

  FrameRule rule_for(std::uintptr_t address, const Registers& frame) {
    const FrameRule rule = rule_cache.find(address);
    return rule.kind == FrameRule::kAbsent ? look_up_rule(address, frame, generated_budget_) : rule;
  }

  // `callees` are the addresses of the frames that came before.
  bool step(FrameRule rule, Registers& frame, std::span<const std::uintptr_t> callees) {
    if (rule.kind == FrameRule::kSignal) return step_to_interrupted(stack_, frame);
    std::optional<std::uintptr_t> base;
    if (rule.kind == FrameRule::kComputed) {
      const unsigned number = ComputedRule::unpack(rule).base;
      base = register_at_hand(frame, number);
      if (!base) base = register_after(callees, number);
    }
    if (step_with(rule, base, frame)) return true;
    const bool may_guess = trusts_fp_ && (rule.kind == FrameRule::kUndescribed || rule.kind == FrameRule::kComputed);
    return may_guess && step_with(kFramePointerRule, std::nullopt, frame);
  }

 private:
  bool step_with(FrameRule rule, std::optional<std::uintptr_t> base, Registers& frame) const {
    if (rule.kind == FrameRule::kComputed)
      return base && step_by_computing(ComputedRule::unpack(rule), *base, stack_, frame);
    return (is_ordinary(rule) || rule.kind == FrameRule::kRealigned) && step_to_caller(rule, stack_, frame);
  }

  // A walk carries only sp and fp. For the rare frame that hangs on another register, it is repeated with that one.
  std::optional<std::uintptr_t> register_after(std::span<const std::uintptr_t> callees, unsigned number) {
    Registers frame = leaf_;
    std::optional<std::uintptr_t> value = register_at_hand(frame, number);
    const auto value_of = [&](unsigned base) { return base == number ? value : register_at_hand(frame, base); };
    for (const std::uintptr_t address : callees) {
      const std::optional<ComputedRule> restore = look_up_register(address, frame, number);
      const std::optional<std::uintptr_t> source = restore ? value_of(restore->base) : std::nullopt;
      std::uintptr_t restored = 0;
      const bool is_known = source && compute(*restore, *source, frame.sp, stack_, restored);
      const FrameRule rule = rule_for(address, frame);
      const bool is_computed = rule.kind == FrameRule::kComputed;
      if (!step_with(rule, is_computed ? value_of(ComputedRule::unpack(rule).base) : std::nullopt, frame))
        return std::nullopt;
      value = is_known ? std::optional(restored) : std::nullopt;
    }
    return value;
  }

  const Registers& leaf_;
  LiveStack stack_;
  bool trusts_fp_;
  int generated_budget_ = trusts_fp_ ? 0 : kGeneratedBudget;
};

}  // namespace

Walk walk_stack(Registers from, StackBounds bounds, std::uintptr_t* addresses, std::size_t capacity,
                WithoutTables without_tables) {
  if (capacity == 0) return {};
  addresses[0] = from.pc;
  if (from.sp < bounds.low || from.sp >= bounds.high || bounds.high - from.sp < sizeof from.sp) return {1, false};

  // In an epilogue, a rule may still name a slot that has been popped into the red zone.
  const LiveStack stack(from.sp - std::min(kRedZone, from.sp - bounds.low), bounds.high);
  Stepper stepper(from, stack, without_tables);
  Registers frame = from;
  for (std::size_t depth = 1;; ++depth) {
    depth = take_ordinary_steps(stack, frame, addresses + depth, addresses + capacity) - addresses;
    if (frame.pc == 0 && depth > 1) return {depth - 1, true};  // Some threads' first frames end so, and not by a rule.

    const FrameRule rule = stepper.rule_for(addresses[depth - 1], frame);
    if (!stepper.step(rule, frame, {addresses, depth - 1})) return {depth, rule.kind == FrameRule::kOutermost};
    if (depth == capacity) return {depth, false};
    addresses[depth] = rule.kind == FrameRule::kSignal ? frame.pc : frame.pc - 1;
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
    const FrameRule rule = rule_cache.find(address);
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

void forget_cached_rules() { rule_cache.clear(); }

}  // namespace causal::unwind
