#include "unwind/rules.h"

#include "glibc/find_object.h"
#include "unwind/code_reader.h"
#include "unwind/eh_frame.h"
#include "unwind/return_path.h"

namespace causal::unwind {

constinit RuleCache rule_cache{};

namespace {

constexpr FrameRule kNoTable{.kind = FrameRule::kUndescribed};

// In instructions. Unrolled transforms run for thousands without a branch. Tables are nearly always right, and every
// new address that is sampled pays for their check.
constexpr int kSearchBudget = 16384;
constexpr int kCheckBudget = 256;

// The cache also holds answers to other questions, under addresses that no code has.
constexpr unsigned kReturnAddressQuestion = kDwarfRegisters;
std::uintptr_t key_for(std::uintptr_t address, unsigned question) {
  return address ^ std::uintptr_t{question + 1} << 57;
}

bool is_in_object(std::uintptr_t address) { return glibc::find_object(reinterpret_cast<void*>(address)).has_value(); }

// Nothing if the address is in no object.
[[gnu::noinline]] std::optional<TableRule> rule_from_table(std::uintptr_t address) {
  std::optional<glibc::Object> object = glibc::find_object(reinterpret_cast<void*>(address));
  if (!object) return std::nullopt;
  if (is_unmarked_signal_return(address)) return TableRule{{.kind = FrameRule::kSignal}};
  const std::uint8_t* const header = object->eh_frame_header;
  // Asked again because an executable with gaps is reported one segment at a time.
  object = header != nullptr ? glibc::find_object(header) : std::nullopt;
  if (!object) return TableRule{kNoTable};
  return find_frame_rule({object->start, object->end}, reinterpret_cast<std::uintptr_t>(header), address)
      .value_or(TableRule{kNoTable});
}

FrameRule rule_from_code(const Registers& frame, int& budget, FrameRule otherwise) {
  const std::optional<ReturnPath> path = find_return_path({frame, budget});
  return path ? path->rule.packed() : otherwise;
}

// Assembly often has an entry that leaves out some pushes, or all. A path that finds a smaller frame than the table's
// may have strayed where the compiler knew that control cannot go, so it counts only if there is no other.
FrameRule checked_against_code(TableRule entry, const Registers& frame, bool is_executing) {
  const FrameRule table = entry.rule;
  const bool is_suspect = entry.is_bare || (!is_executing && table.cfa_offset == kCallPushes);  // A call with no frame.
  if (!is_suspect && frame.context == nullptr) return table;
  int budget = is_suspect ? kSearchBudget : kCheckBudget;
  const std::optional<ReturnPath> path =
      find_return_path({.from = frame, .budget = budget, .passes_calls = is_suspect});
  if (!path) return table;
  const ComputedRule& found = path->rule;
  if (found.form != ComputedRule::kSum || found.base != kDwarfSp) return found.packed();
  const bool overrules = found.offset > table.cfa_offset || (found.offset < table.cfa_offset && path->is_only_path);
  return overrules ? found.packed() : table;
}

}  // namespace

FrameRule look_up_rule(std::uintptr_t address, const Registers& frame, int& generated_budget) {
  const std::optional<TableRule> table = rule_from_table(address);
  if (!table) return generated_budget > 0 ? rule_from_code(frame, generated_budget, kNoTable) : kNoTable;

  FrameRule rule = table->rule;
  if (rule.kind == FrameRule::kUndescribed || rule.kind == FrameRule::kUnknown) {
    int budget = kSearchBudget;
    rule = rule_from_code(frame, budget, rule);
  } else if (rule.kind == FrameRule::kFromSp) {
    rule = checked_against_code(*table, frame, address == frame.pc);
  }
  rule_cache.insert(address, rule);
  return rule;
}

std::optional<ComputedRule> look_up_register(std::uintptr_t address, const Registers& frame, unsigned number) {
  FrameRule rule = rule_cache.find(key_for(address, number));
  if (rule.kind == FrameRule::kAbsent) {
    const bool lasts = is_in_object(address);
    int budget = lasts ? kSearchBudget : kCheckBudget;
    const std::optional<ComputedRule> found = find_restored_register({frame, budget}, number);
    rule = found ? found->packed() : FrameRule{};
    if (lasts) rule_cache.insert(key_for(address, number), rule);
  }
  return rule.kind == FrameRule::kComputed ? std::optional(ComputedRule::unpack(rule)) : std::nullopt;
}

bool is_return_address(std::uintptr_t address) {
  const std::uintptr_t key = key_for(address, kReturnAddressQuestion);
  if (address >> 57 != 0) return false;
  if (rule_cache.find(key).kind != FrameRule::kAbsent) return true;
  if (!CodeReader().follows_call(address) &&
      rule_from_table(address - 1).value_or(TableRule{}).rule.kind != FrameRule::kSignal)
    return false;
  if (is_in_object(address)) rule_cache.insert(key, {});
  return true;
}

}  // namespace causal::unwind
