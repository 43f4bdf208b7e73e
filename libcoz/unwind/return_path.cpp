#include "unwind/return_path.h"

#include <algorithm>
#include <bit>
#include <bitset>

#include "unwind/code_reader.h"

namespace causal::unwind {
namespace {

// What a register or a word of the stack will hold, in terms of the present: origin + offsets[0], and for each of the
// `loads`, the word at that address plus the next offset.
struct Value {
  std::uint16_t origin = 0;  // A register. Higher numbers name results that are not followed, such as an aligned sp.
  std::uint16_t loads = 0;
  std::array<std::int32_t, 3> offsets{};

  // Spelled out, since comparing the arrays would call memcmp, which a sanitizer may have replaced.
  bool operator==(const Value& other) const {
    return origin == other.origin && loads == other.loads && offsets[0] == other.offsets[0] &&
           offsets[1] == other.offsets[1] && offsets[2] == other.offsets[2];
  }
  bool is_known() const { return origin < kDwarfRegisters; }
  bool is_plain(unsigned number) const { return *this == Value{static_cast<std::uint16_t>(number)}; }

  Value plus(std::int32_t offset) const {
    Value sum = *this;
    sum.offsets[loads] = static_cast<std::int32_t>(std::int64_t{offsets[loads]} + offset);
    return sum;
  }
};

// The registers, and the words stored to the stack, as one path changes them.
class Machine {
 public:
  void reset() {
    for (next_origin_ = 0; next_origin_ < kDwarfRegisters; ++next_origin_) registers_[next_origin_] = {next_origin_};
    store_count_ = 0;
  }

  const Value& operator[](std::size_t number) const { return registers_[number]; }

  // False if there is too much to remember.
  bool execute(const Instruction& instruction) {
    for (std::uint32_t bits = instruction.overwritten; bits != 0; bits &= bits - 1)
      registers_[std::countr_zero(bits)] = unknown();
    for (const Move& move : std::span(instruction.moves).first(instruction.move_count)) {
      const Value address = registers_[move.base].plus(move.offset);
      if (move.kind != Move::kStore) {
        registers_[move.subject] = move.kind == Move::kLoad ? load(address) : address;
      } else if (!store(address, move.subject)) {
        return false;
      }
    }
    return next_origin_ < UINT16_MAX - 2 * kDwarfRegisters;
  }

 private:
  struct Store {
    Value address;
    Value value;
  };

  Value unknown() { return {next_origin_++}; }

  Store* find(const Value& address) {
    const std::span stores = std::span(stores_).first(store_count_);
    const auto found = std::ranges::find(stores, address, &Store::address);
    return found == stores.end() ? nullptr : &*found;
  }

  Value load(Value address) {
    if (const Store* stored = find(address)) return stored->value;
    return ++address.loads < address.offsets.size() ? address : unknown();
  }

  // Most stores are of data, and there is room only for those that could be saving a register.
  bool store(const Value& address, unsigned subject) {
    const Value& value = registers_[subject];
    Store* entry = find(address);
    if (entry == nullptr) {
      const bool is_on_stack =
          address.origin == registers_[kDwarfSp].origin || address.origin == registers_[kDwarfFp].origin;
      const bool is_pushed = address.plus(sizeof(std::uintptr_t)) == registers_[kDwarfSp];
      const bool is_saved = is_on_stack && value.is_known() && (value.loads == 0 || subject == kDwarfSp);
      if (!is_pushed && !is_saved) return true;
      if (store_count_ == stores_.size()) return false;
      entry = &stores_[store_count_++];
    }
    *entry = {address, value};
    return true;
  }

  std::array<Value, kDwarfRegisters> registers_;
  std::array<Store, 20> stores_;
  std::size_t store_count_ = 0;
  std::uint16_t next_origin_ = 0;
};

std::optional<ComputedRule> rule_for(const Value& value) {
  if (!value.is_known() || value.loads > 1) return std::nullopt;
  return ComputedRule::of(value.loads == 0 ? ComputedRule::kSum : ComputedRule::kLoaded, value.origin, value.offsets[0],
                          value.offsets[1]);
}

// Any path to the return will do, since compilers and people alike keep one frame layout for each instruction.
class Explorer {
 public:
  explicit Explorer(PathSearch search) : search_(search) {}

  std::optional<ReturnPath> explore() {
    constexpr int kMostPaths = 12;
    for (int path = 0; path < (search_.passes_calls ? kMostPaths : 2); ++path) {
      if (follow_path()) {
        if (const auto rule = rule_at_return()) return ReturnPath{*rule, !has_branched_ && !has_called_};
      }
      if (!has_branched_) break;
    }
    return std::nullopt;
  }

  const Machine& machine() const { return machine_; }

 private:
  bool follow_path() {
    machine_.reset();
    has_branched_ = has_called_ = false;
    sp_at_foreign_call_.reset();
    for (std::uintptr_t pc = search_.from.pc; search_.budget > 0; --search_.budget) {
      const Instruction instruction = code_.at(pc);
      if (!machine_.execute(instruction)) return false;
      const std::uintptr_t next = pc + instruction.size;
      switch (instruction.flow) {
        case Instruction::kDeadEnd: return false;
        case Instruction::kNext:
        case Instruction::kFiller: pc = next; break;
        case Instruction::kBranch: pc = takes_branch(pc, instruction.target) ? instruction.target : next; break;
        case Instruction::kJump: pc = instruction.target; break;
        case Instruction::kJumpToRegister: pc = present_value(machine_[instruction.target]); break;
        case Instruction::kCall:
          if (!passes_call(instruction.target, next)) return false;
          pc = next;
          break;
        case Instruction::kTailCall:
        case Instruction::kReturn: return true;
      }
    }
    return false;
  }

  // Forwards first, which skips loops and leaves them. Then each way in turn, which gets out of any cycle.
  bool takes_branch(std::uintptr_t pc, std::uintptr_t target) {
    has_branched_ = true;
    auto is_reversed = reversed_[pc * 0x9e3779b97f4a7c15 >> (64 - kBranchBits)];
    const bool takes = (target > pc) != is_reversed;
    is_reversed.flip();
    return takes;
  }

  std::uintptr_t present_value(const Value& value) const {
    const bool is_held = value.is_known() && value.is_plain(value.origin) && search_.from.context != nullptr;
    return is_held ? register_value(*search_.from.context, value.origin) : 0;
  }

  // A callee keeps every register that the path goes on to rely on. But it may never return, and what follows the call
  // is then another function. That shows in the filler before it, or in its return: see has_run_into_next_function.
  bool passes_call(std::uintptr_t callee, std::uintptr_t next) {
    has_called_ = true;
    if (!search_.passes_calls || callee == next) return false;
    if (code_.at(next).flow == Instruction::kFiller && !is_followed_by_epilogue(next)) return false;
    if (callee == 0 || is_linker_stub(callee)) sp_at_foreign_call_ = machine_[kDwarfSp];
    return true;
  }

  // Unoptimised code has a one-byte nop after a function's last call.
  bool is_followed_by_epilogue(std::uintptr_t filler) {
    const Instruction instruction = code_.at(filler + 1);
    return code_.at(filler).size == 1 && instruction.flow != Instruction::kFiller && (filler + 1) % 16 != 0;
  }

  bool is_linker_stub(std::uintptr_t pc) {
    for (int count = 0; count < 3; ++count) {
      const Instruction instruction = code_.at(pc);
      if (instruction.flow == Instruction::kTailCall) return true;
      pc += instruction.size;
    }
    return false;
  }

  // A call to another object needs an aligned stack, so the function's own return address was not then on top.
  bool has_run_into_next_function() const {
    return kCallPushes != 0 && sp_at_foreign_call_ && sp_at_foreign_call_->plus(kCallPushes) == machine_[kDwarfSp];
  }

  std::optional<ComputedRule> rule_at_return() const {
    std::optional<ComputedRule> rule = rule_for(machine_[kDwarfSp]);
    const std::int16_t return_slot = slot_of(kDwarfReturn);
    if (!rule || has_run_into_next_function() || !rule->set_slots(slot_of(kDwarfFp), return_slot)) return std::nullopt;
    return rule;
  }

  // Where the register was restored from, in words from the caller's stack pointer.
  std::int16_t slot_of(unsigned number) const {
    const Value &value = machine_[number], &cfa = machine_[kDwarfSp];
    if (value.is_plain(number)) return FrameRule::kUnchanged;
    if (value.loads != cfa.loads + 1 || value.offsets[value.loads] != 0) return FrameRule::kLost;
    const std::int64_t distance = std::int64_t{value.offsets[cfa.loads]} - cfa.offsets[cfa.loads];
    Value address = value;
    --address.loads;
    const bool is_near = distance % 8 == 0 && distance < 0 && distance / 8 > FrameRule::kLost;
    if (!is_near || address != cfa.plus(static_cast<std::int32_t>(distance))) return FrameRule::kLost;
    return static_cast<std::int16_t>(distance / 8);
  }

  static constexpr unsigned kBranchBits = 10;

  PathSearch search_;
  CodeReader code_;
  Machine machine_;
  std::bitset<1U << kBranchBits> reversed_;  // By a hash of the branch's address. A collision only changes the path.
  std::optional<Value> sp_at_foreign_call_;
  bool has_branched_ = false;
  bool has_called_ = false;
};

}  // namespace

std::optional<ReturnPath> find_return_path(PathSearch search) { return Explorer(search).explore(); }

std::optional<ComputedRule> find_restored_register(PathSearch search, unsigned number) {
  Explorer explorer(search);
  return explorer.explore() ? rule_for(explorer.machine()[number]) : std::nullopt;
}

}  // namespace causal::unwind
