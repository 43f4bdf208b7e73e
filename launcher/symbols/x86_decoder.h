// Decodes a binary's x86-64 instructions with Zydis.
#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <optional>
#include <span>

#include "symbols/binary.h"

namespace causal::symbols {

struct X86Instruction {
  AddressRange range;
  ZydisDecodedInstruction details;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operand_slots;

  // The implicit ones too.
  std::span<const ZydisDecodedOperand> operands() const { return {operand_slots.data(), details.operand_count}; }

  // For a branch's target, or a memory operand that is absolute or relative to the instruction.
  std::optional<FileAddress> address_in(const ZydisDecodedOperand& operand) const {
    ZyanU64 result = 0;
    const ZyanStatus status = ZydisCalcAbsoluteAddress(&details, &operand, static_cast<ZyanU64>(range.begin), &result);
    return ZYAN_SUCCESS(status) ? std::optional(FileAddress{result}) : std::nullopt;
  }
};

// Empty if the bytes there are not an instruction. The next one is at `range.end`.
inline std::optional<X86Instruction> decode_x86(const Binary& binary, FileAddress address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  const auto bytes = binary.bytes(range_of(address, ZYDIS_MAX_INSTRUCTION_LENGTH));
  X86Instruction instruction{};
  const ZyanStatus status = ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &instruction.details,
                                                   instruction.operand_slots.data());
  if (!ZYAN_SUCCESS(status)) return std::nullopt;
  instruction.range = range_of(address, instruction.details.length);
  return instruction;
}

}  // namespace causal::symbols
