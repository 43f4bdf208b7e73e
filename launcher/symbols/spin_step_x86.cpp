#include <algorithm>

#include "symbols/spin_step.h"
#include "symbols/x86_decoder.h"

namespace causal::symbols {
namespace {

constexpr std::array<std::uint8_t, 2> kPause{0xf3, 0x90};

Locations location_of(ZydisRegister name) {
  if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_FLAGS) return kFlags;
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? Locations{1} << ZydisRegisterGetId(whole) : 0;
}

bool is_exchange(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_XCHG || mnemonic == ZYDIS_MNEMONIC_CMPXCHG || mnemonic == ZYDIS_MNEMONIC_BTS;
}

bool is_simple(const ZydisDecodedInstruction& details) {
  switch (details.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_NOT:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_SHL:
    case ZYDIS_MNEMONIC_SHR:
    case ZYDIS_MNEMONIC_SAR:
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_MFENCE: return true;
    default:
      return is_exchange(details.mnemonic) || details.meta.category == ZYDIS_CATEGORY_COND_BR ||
             details.meta.category == ZYDIS_CATEGORY_SETCC;
  }
}

void add_register(const ZydisDecodedOperand& operand, SpinStep& step) {
  const Locations location = location_of(operand.reg.value);
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0) step.reads |= location;
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) step.writes |= location;
}

void add_memory(const ZydisDecodedOperand& operand, SpinStep& step) {
  const Locations registers = location_of(operand.mem.base) | location_of(operand.mem.index);
  if (operand.mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
    step.reads |= registers;
    return;
  }
  step.address_reads = registers;
  step.loads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
  step.stores = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  const std::int64_t offset = operand.mem.disp.value;
  const bool is_local =
      operand.mem.base == ZYDIS_REGISTER_RSP || (operand.mem.base == ZYDIS_REGISTER_RBP && offset < 0);
  if (is_local && operand.mem.index == ZYDIS_REGISTER_NONE) step.stack_slot = offset;
}

bool clears_register(const X86Instruction& instruction) {
  const auto operands = instruction.operands();
  return instruction.details.mnemonic == ZYDIS_MNEMONIC_XOR && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
         operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[0].reg.value == operands[1].reg.value;
}

// The bytes of a pause may also be the end of one instruction and a `nop`.
bool starts_instruction(Binary& binary, FileAddress address) {
  const auto function = binary.function_range(address);
  if (!function) return false;
  auto instruction = decode_x86(binary, function->begin);
  while (instruction && instruction->range.begin < address) instruction = decode_x86(binary, instruction->range.end);
  return instruction && instruction->range.begin == address;
}

}  // namespace

std::optional<SpinStep> x86_spin_step(const Binary& binary, FileAddress address) {
  const auto instruction = decode_x86(binary, address);
  if (!instruction) return std::nullopt;
  const ZydisDecodedInstruction& details = instruction->details;
  SpinStep step{.range = instruction->range, .pauses = details.mnemonic == ZYDIS_MNEMONIC_PAUSE};
  if (details.mnemonic == ZYDIS_MNEMONIC_NOP) return step;
  if (!is_simple(details)) return std::nullopt;
  for (const ZydisDecodedOperand& operand : instruction->operands()) {
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) add_register(operand, step);
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) add_memory(operand, step);
  }
  if (clears_register(*instruction)) step.reads = 0;
  if (is_exchange(details.mnemonic) && step.stores) {
    step.exchanges = true;
    step.stores = false;
    step.stack_slot.reset();
  }
  if (details.mnemonic == ZYDIS_MNEMONIC_JMP || details.meta.category == ZYDIS_CATEGORY_COND_BR) {
    const ZydisDecodedOperand& operand = instruction->operands()[0];
    const auto target = operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? instruction->address_in(operand) : std::nullopt;
    if (!target) return std::nullopt;
    step.flow = details.mnemonic == ZYDIS_MNEMONIC_JMP ? SpinStep::Flow::kJump : SpinStep::Flow::kBranch;
    step.target = *target;
  }
  return step;
}

std::optional<AddressRange> x86_pause_at(Binary& binary, FileAddress address) {
  const auto is_pause = [&](FileAddress place) {
    return std::ranges::equal(binary.bytes(range_of(place, kPause.size())), kPause);
  };
  const FileAddress pause = is_pause(address) ? address : advance(address, -kPause.size());
  if (!is_pause(pause) || (pause != address && !starts_instruction(binary, pause))) return std::nullopt;
  const auto next = decode_x86(binary, advance(pause, kPause.size()));
  return next ? std::optional(AddressRange{pause, next->range.end}) : std::nullopt;
}

}  // namespace causal::symbols
