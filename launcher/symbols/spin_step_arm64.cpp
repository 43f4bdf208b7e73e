// The encodings are those of the Arm Architecture Reference Manual, chapter C4. No store is recognised, so neither
// is an unoptimised loop that keeps temporaries on the stack.
#include "symbols/byte_reader.h"
#include "symbols/spin_step.h"

namespace causal::symbols {
namespace {

constexpr std::uint32_t kNop = 0xd503201f;
constexpr std::uint32_t kYield = 0xd503203f;
constexpr std::uint32_t kWaitForEvent = 0xd503205f;
constexpr std::uint32_t kInstructionBarrier = 0xd5033fdf;  // What Rust's spin_loop and TBB use as a pause.

struct Word {
  std::uint32_t bits;

  bool is(std::uint32_t mask, std::uint32_t value) const { return (bits & mask) == value; }
  std::uint32_t field(int low, int width) const { return (bits >> low) & ((1U << width) - 1); }

  // Number 31 is the zero register or the stack pointer, and neither changes in a loop.
  Locations reg(int low) const { return field(low, 5) == 31 ? 0 : Locations{1} << field(low, 5); }

  std::uint64_t displacement(int low, int width) const {
    const std::uint64_t sign = std::uint64_t{1} << (width - 1);
    return ((field(low, width) ^ sign) - sign) * sizeof bits;
  }
};

bool read_branch(Word word, SpinStep& step) {
  std::uint64_t displacement = word.displacement(5, 19);
  step.flow = SpinStep::Flow::kBranch;
  if (word.is(0xfc000000, 0x14000000)) {  // B
    step.flow = SpinStep::Flow::kJump;
    displacement = word.displacement(0, 26);
  } else if (word.is(0xff000010, 0x54000000)) {  // B.cond
    step.reads = kFlags;
  } else if (word.is(0x7c000000, 0x34000000)) {  // CBZ, CBNZ, TBZ, TBNZ
    step.reads = word.reg(0);
    if (word.field(25, 1) != 0) displacement = word.displacement(5, 14);
  } else {
    step.flow = SpinStep::Flow::kNext;
    return false;
  }
  step.target = advance(step.range.begin, displacement);
  return true;
}

bool read_load(Word word, SpinStep& step) {
  const bool is_plain = word.is(0x3fc00000, 0x39400000) || word.is(0x3fe00c00, 0x38400000);    // LDR, LDUR
  const bool is_ordered = word.is(0x3f600000, 0x08400000) || word.is(0x3ffffc00, 0x38bfc000);  // LDAR, LDXR, LDAPR
  if (!is_plain && !is_ordered) return false;
  step.loads = true;
  step.address_reads = word.reg(5);
  step.writes = word.reg(0);
  return true;
}

bool read_arithmetic(Word word, SpinStep& step) {
  const bool adds = word.is(0x1f800000, 0x11000000) || word.is(0x1f000000, 0x0b000000);
  const bool is_logical = word.is(0x1f800000, 0x12000000) || word.is(0x1f000000, 0x0a000000);
  const bool is_constant = word.is(0x7f800000, 0x52800000) || word.is(0x1f000000, 0x10000000);  // MOVZ, ADR, ADRP
  if (!adds && !is_logical && !is_constant) return false;
  const bool has_second_register = word.field(28, 1) == 0;
  const bool sets_flags = (adds && word.field(29, 1) != 0) || (is_logical && word.field(29, 2) == 3);
  if (!is_constant) step.reads = word.reg(5) | (has_second_register ? word.reg(16) : 0);
  step.writes = word.reg(0) | (sets_flags ? kFlags : 0);
  return true;
}

}  // namespace

std::optional<SpinStep> arm64_spin_step(const Binary& binary, FileAddress address) {
  SpinStep step{.range = range_of(address, sizeof(Word))};
  const Bytes bytes = binary.bytes(step.range);
  if (bytes.size() < sizeof(Word)) return std::nullopt;
  const auto word = ByteReader(bytes).read<Word>();
  step.pauses = word.bits == kYield || word.bits == kWaitForEvent || word.bits == kInstructionBarrier;
  const bool is_idle = step.pauses || word.bits == kNop || word.is(0xfffff0ff, 0xd50330bf);  // DMB
  if (is_idle || read_branch(word, step) || read_load(word, step) || read_arithmetic(word, step)) return step;
  return std::nullopt;
}

}  // namespace causal::symbols
