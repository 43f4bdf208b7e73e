#include "tools/split_lock/locked_access.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <bit>
#include <set>

namespace causal::split_lock {
namespace {

using Operands = std::span<const ZydisDecodedOperand>;

std::optional<std::size_t> place_of(ZydisRegister name) {
  static constexpr ZydisRegister kSampled[kRegisters] = {
      ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RDX,
      ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RSP,
      ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R11,
      ZYDIS_REGISTER_R12, ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  const auto* const found = std::find(std::begin(kSampled), std::end(kSampled), whole);
  if (found == std::end(kSampled)) return std::nullopt;
  return found - std::begin(kSampled);
}

bool writes(Operands operands, std::optional<std::size_t> place) {
  return place && std::any_of(operands.begin(), operands.end(), [&](const ZydisDecodedOperand& operand) {
           return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                  (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 && place_of(operand.reg.value) == place;
         });
}

std::optional<LockedAccess> as_locked(const ZydisDecodedInstruction& instruction, Operands operands) {
  const bool prefixed = (instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
  const auto memory = std::find_if(operands.begin(), operands.end(),
                                   [](const auto& operand) { return operand.type == ZYDIS_OPERAND_TYPE_MEMORY; });
  if (memory == operands.end() || (!prefixed && instruction.mnemonic != ZYDIS_MNEMONIC_XCHG)) return std::nullopt;

  LockedAccess access{
      .instruction = std::string(prefixed ? "lock " : "") + ZydisMnemonicGetString(instruction.mnemonic),
      .length = instruction.length,
      .size = static_cast<std::uint8_t>(memory->size / 8),
      .base = place_of(memory->mem.base),
      .index = place_of(memory->mem.index),
      .scale = memory->mem.scale,
      .displacement = memory->mem.disp.value,
      .relative = memory->mem.base == ZYDIS_REGISTER_RIP || memory->mem.base == ZYDIS_REGISTER_EIP,
      .narrow = instruction.address_width == 32,
      .segmented = memory->mem.segment == ZYDIS_REGISTER_FS || memory->mem.segment == ZYDIS_REGISTER_GS};
  if (instruction.meta.category == ZYDIS_CATEGORY_BITBYTE && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
    access.bit_offset = place_of(operands[1].reg.value);
  }
  access.overwrites_address = writes(operands, access.base) || writes(operands, access.index);
  return access;
}

}  // namespace

std::optional<counters::Address> LockedAccess::target(counters::Address code,
                                                      std::span<const std::uint64_t> registers) const {
  if (segmented || registers.size() != kRegisters) return std::nullopt;
  auto address = static_cast<std::uint64_t>(displacement);
  if (relative) address += raw(code) + length;
  if (base) address += registers[*base];
  if (index) address += registers[*index] * scale;
  if (bit_offset) {
    // The offset is signed, has the operand's width, and may reach far beyond the operand.
    const unsigned bits = size * 8U;
    const std::int64_t offset = static_cast<std::int64_t>(registers[*bit_offset] << (64 - bits)) >> (64 - bits);
    address += static_cast<std::uint64_t>(offset >> std::countr_zero(bits)) * size;
  }
  return counters::Address{narrow ? address & 0xffffffff : address};
}

std::map<std::uint64_t, LockedAccess> locked_accesses(std::span<const std::uint8_t> function) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::map<std::uint64_t, LockedAccess> accesses;
  std::set<std::uint64_t> targets{function.size()};
  // A jump through a table can land anywhere, and so can the way back from a part that the compiler moved out.
  bool any_place_is_a_target = false;
  ZydisDecodedInstruction instruction{};
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  for (std::uint64_t offset = 0; offset < function.size(); offset += instruction.length) {
    const auto rest = function.subspan(offset);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, rest.data(), rest.size(), &instruction, operands))) {
      any_place_is_a_target = true;
      break;
    }
    if (auto access = as_locked(instruction, {operands, instruction.operand_count})) accesses[offset] = *access;
    const ZydisInstructionCategory category = instruction.meta.category;
    if (category != ZYDIS_CATEGORY_COND_BR && category != ZYDIS_CATEGORY_UNCOND_BR) continue;
    const bool direct = instruction.operand_count > 0 && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    const std::uint64_t target = direct ? offset + instruction.length + operands[0].imm.value.u : function.size();
    targets.insert(target);
    if (target >= function.size()) any_place_is_a_target = true;
  }
  for (auto& [offset, access] : accesses) {
    access.end_is_reached_otherwise = any_place_is_a_target || targets.contains(offset + access.length);
  }
  return accesses;
}

}  // namespace causal::split_lock
