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

// The part of a stack that is in use, and therefore mapped.
class LiveStack {
 public:
  LiveStack(std::uintptr_t low, std::uintptr_t high) : low_(low), size_(high - low) {}

  bool holds(std::uintptr_t address, std::size_t size) const { return size <= size_ && address - low_ <= size_ - size; }

  bool read(std::uintptr_t address, std::uintptr_t& word) const {
    if (!holds(address, sizeof word)) return false;
    std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
    return true;
  }

 private:
  std::uintptr_t low_;
  std::uintptr_t size_;
};

bool step_to_caller(FrameRule rule, LiveStack stack, Registers& frame) {
  const auto slot_address = [](std::uintptr_t base, std::intptr_t slot) { return base + slot * sizeof base; };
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
  if (context % alignof(ucontext_t) != 0 || !stack.holds(context, sizeof(ucontext_t))) return false;
  frame = interrupted_registers(*reinterpret_cast<const ucontext_t*>(context));
  return true;
}

}  // namespace

Walk walk_stack(Registers from, StackBounds bounds, std::uintptr_t* addresses, std::size_t capacity,
                WithoutTables without_tables) {
  if (capacity == 0) return {};
  addresses[0] = from.pc;
  if (from.sp < bounds.low || from.sp >= bounds.high) return {1, false};

  // In an epilogue, a rule may still name a slot that has been popped into the red zone.
  const LiveStack stack(from.sp - std::min(kRedZone, from.sp - bounds.low), bounds.high);
  Registers frame = from;
  std::uintptr_t address = from.pc;
  for (std::size_t depth = 1;; ++depth) {
    FrameRule rule;
    if (!cache.find(address, rule)) [[unlikely]] {
      rule = look_up_rule(address, depth == 1 ? Address::kBeingExecuted : Address::kInsideCall);
    }
    if (rule.kind == FrameRule::kUndescribed && without_tables == WithoutTables::kTrustFramePointer) [[unlikely]]
      rule = kFramePointerRule;
    if (rule.kind >= FrameRule::kFromSp && rule.kind <= FrameRule::kRealigned) [[likely]] {
      if (!step_to_caller(rule, stack, frame)) return {depth, false};
      if (frame.pc == 0) return {depth, true};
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

void forget_cached_rules() { cache.clear(); }

}  // namespace causal::unwind
