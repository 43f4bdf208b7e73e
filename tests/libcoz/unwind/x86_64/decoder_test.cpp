// Zydis is the judge of the walker's own decoder.
#include <Zydis/Zydis.h>
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string_view>
#include <vector>

#include "unwind/instruction.h"

namespace causal::unwind {
namespace {

// A bit for each general register, by its DWARF number.
std::uint32_t bit_of(ZydisRegister any_size) {
  constexpr std::array kDwarfNumbers{0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, any_size);
  return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? 1U << kDwarfNumbers.at(ZydisRegisterGetId(whole)) : 0;
}

std::uint32_t written_by(const Instruction& instruction) {
  std::uint32_t bits = instruction.overwritten;
  for (const Move& move : std::span(instruction.moves).first(instruction.move_count))
    bits |= move.kind == Move::kStore ? 0 : 1U << move.subject;
  return bits;
}

bool is_for_xeon_phi(const ZydisDecodedInstruction& instruction) {
  return std::string_view(ZydisISAExtGetString(instruction.meta.isa_ext)).starts_with("KNC");
}

TEST(Decoder, AgreesWithZydisOnSizesAndMissesNoWrittenRegister) {
  const std::vector<std::vector<std::uint8_t>> starts{{},
                                                      {0x48},
                                                      {0x66},
                                                      {0x0f},
                                                      {0x4c, 0x0f},
                                                      {0x66, 0x0f},
                                                      {0xf3, 0x0f},
                                                      {0xf2, 0x0f},
                                                      {0xc5},
                                                      {0xc4, 0xe1},
                                                      {0xc4, 0x62},
                                                      {0xc4, 0xc3},
                                                      {0x62, 0xf1},
                                                      {0x62, 0x72},
                                                      {0x62, 0xd3},
                                                      {0x62, 0xf5},
                                                      {0x0f, 0x38},
                                                      {0x41},
                                                      {0x66, 0x0f, 0x38},
                                                      {0x66, 0x0f, 0x3a},
                                                      {0xf2, 0x0f, 0x38}};
  ZydisDecoder zydis;
  ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::mt19937 random(1);
  int compared = 0, failures = 0;
  for (std::size_t round = 0; round < 320'000 && failures < 20; ++round) {
    std::array<std::uint8_t, 15> code{};
    for (std::uint8_t& byte : code) byte = random();
    std::ranges::copy(starts[round % starts.size()], code.begin());
    ZydisDecodedInstruction expected;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    const Instruction ours = decode(code);
    if (ours.flow == Instruction::kDeadEnd ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&zydis, code.data(), code.size(), &expected, operands.data())) ||
        is_for_xeon_phi(expected))
      continue;
    std::uint32_t written = 0;
    for (const ZydisDecodedOperand& operand : std::span(operands).first(expected.operand_count)) {
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0)
        written |= bit_of(operand.reg.value);
    }
    if (ours.flow == Instruction::kCall) written = 0;  // The callee takes the return address off again.
    ++compared;
    if (ours.size == expected.length && (written & ~written_by(ours)) == 0) continue;
    ++failures;
    ADD_FAILURE() << ZydisMnemonicGetString(expected.mnemonic) << " " << ::testing::PrintToString(code);
  }
  EXPECT_GT(compared, 100'000);
}

}  // namespace
}  // namespace causal::unwind
