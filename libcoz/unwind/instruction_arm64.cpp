// The encodings are those of the Arm Architecture Reference Manual, chapter C4.
#include "unwind/byte_cursor.h"
#include "unwind/instruction.h"
#include "unwind/processor.h"

namespace causal::unwind {
namespace {

class Decoder {
 public:
  Decoder(std::uint32_t word, std::uintptr_t address) : word_(word), address_(address) {}

  Instruction decode() {
    result_.flow = Instruction::kNext;
    result_.size = sizeof word_;
    if (matches(0x1c000000, 0x14000000)) {
      transfer_or_system();
    } else if (matches(0x0a000000, 0x08000000)) {
      load_or_store();
    } else if (matches(0x1c000000, 0x10000000) || matches(0x0e000000, 0x0a000000)) {
      integer_operation();
    } else if (matches(0xffff0000, 0)) {  // udf
      result_.flow = Instruction::kDeadEnd;
    } else if (matches(0xffa0f800, 0x04205000)) {  // addvl, addpl
      result_.overwritten = 1U << rd();
    } else if ((matches(0x5f20fc00, 0x1e200000) && field(16, 3) != 2 && field(16, 3) != 3 && field(16, 3) != 7) ||
               matches(0xbfe0ec00, 0x0e002c00)) {  // From a vector register to a general one
      overwrite(rd());
    }
    return result_;
  }

 private:
  static constexpr unsigned kZero = 31;  // In other places, the same number is the stack pointer.

  bool matches(std::uint32_t mask, std::uint32_t value) const { return (word_ & mask) == value; }
  unsigned field(unsigned low, unsigned width) const { return word_ >> low & ((1U << width) - 1); }
  std::int32_t signed_field(unsigned low, unsigned width) const {
    return static_cast<std::int32_t>(word_ << (32 - low - width)) >> (32 - width);
  }
  unsigned rd() const { return field(0, 5); }
  unsigned rn() const { return field(5, 5); }

  void overwrite(unsigned number) {
    if (number != kZero) result_.overwritten |= 1U << number;
  }

  void go(Instruction::Flow flow, std::int32_t instructions) {
    result_.flow = flow;
    result_.target = address_ + std::intptr_t{instructions} * 4;
  }

  void transfer_or_system() {
    if (matches(0x7c000000, 0x14000000)) {  // b, bl
      go(field(31, 1) != 0 ? Instruction::kCall : Instruction::kJump, signed_field(0, 26));
    } else if (matches(0xff000000, 0x54000000) || matches(0x7e000000, 0x34000000)) {  // b.cond, cbz
      go(Instruction::kBranch, signed_field(5, 19));
    } else if (matches(0x7e000000, 0x36000000)) {  // tbz
      go(Instruction::kBranch, signed_field(5, 14));
    } else if (word_ == 0xd65f03c0 || matches(0xfffffbff, 0xd65f0bff)) {  // ret, retaa
      result_.flow = Instruction::kReturn;
    } else if (word_ == 0xd61f0220) {  // br x17, which ends a PLT entry
      result_.flow = Instruction::kTailCall;
    } else if (matches(0xfffffc1f, 0xd61f0000)) {
      result_.flow = Instruction::kJumpToRegister;
      result_.target = rn();
    } else if (matches(0xfeff0000, 0xd63f0000)) {  // blr
      result_.flow = Instruction::kCall;
    } else if (matches(0xfff00000, 0xd5300000) || word_ == 0xd4000001) {  // mrs, svc
      overwrite(word_ == 0xd4000001 ? 0 : rd());
    } else if (!matches(0xffc00000, 0xd5000000)) {  // All but hints and barriers
      result_.flow = Instruction::kDeadEnd;
    }
    if (result_.flow == Instruction::kCall) overwrite(kDwarfReturn);
  }

  void integer_operation() {
    if (matches(0xbf800000, 0x91000000)) {  // add and sub of a constant
      const auto value = static_cast<std::int32_t>(field(10, 12) << (field(22, 1) * 12));
      result_.add(Move::kCopy, rd(), rn(), field(30, 1) != 0 ? -value : value);
    } else if (matches(0xffe0ffe0, 0xaa0003e0) && rd() != kZero && field(16, 5) != kZero) {  // mov
      result_.add(Move::kCopy, rd(), field(16, 5), 0);
    } else if (matches(0x3fe00000, 0x0b200000) || (matches(0x1f800000, 0x12000000) && field(29, 2) != 3)) {
      result_.overwritten = 1U << rd();             // These may write to the stack pointer.
    } else if (!matches(0x1fe00000, 0x1a400000)) {  // All but ccmp
      overwrite(rd());
    }
  }

  bool is_vector() const { return field(26, 1) != 0; }

  void access(unsigned number, bool loads, bool is_whole, std::int32_t offset) {
    if (is_vector() || number == kZero) return;
    if (is_whole) {
      result_.add(loads ? Move::kLoad : Move::kStore, number, rn(), offset);
    } else if (loads) {
      overwrite(number);
    }
  }

  // Both kinds have a mode in which bit 0 asks that the base be updated, and 1 that this come after the access.
  void load_or_store() {
    if (matches(0x38000000, 0x28000000)) {
      pair();
    } else if (matches(0x3b000000, 0x39000000)) {
      access(rd(), field(22, 2) != 0, field(30, 2) == 3 && field(23, 1) == 0, static_cast<int>(field(10, 12)) * 8);
    } else if (matches(0x3b200000, 0x38000000)) {
      const unsigned mode = field(10, 2);
      access(rd(), field(22, 2) != 0, field(30, 2) == 3 && field(23, 1) == 0, mode == 1 ? 0 : signed_field(12, 9));
      if (mode % 2 != 0) result_.add(Move::kCopy, rn(), rn(), signed_field(12, 9));
    } else if (matches(0xbe800000, 0x0c800000)) {  // ld1 and its like, with an update
      result_.overwritten = 1U << rn();
    } else if (!is_vector() && !matches(0x3fe00c00, 0x38200800)) {  // All but a store at a register's offset
      overwrite(rd());
    }
  }

  void pair() {
    const unsigned mode = field(23, 2);
    const bool loads = field(22, 1) != 0, is_whole = field(30, 2) == 2;
    const std::int32_t step = signed_field(15, 7) * (4 << (is_vector() ? field(30, 2) : field(31, 1)));
    const std::int32_t offset = mode == 1 ? 0 : step;
    const bool replaces_base = loads && rd() == rn();
    if (!replaces_base) access(rd(), loads, is_whole, offset);
    access(field(10, 5), loads, is_whole, offset + 8);
    if (replaces_base) access(rd(), loads, is_whole, offset);
    if (mode % 2 != 0) result_.add(Move::kCopy, rn(), rn(), step);
  }

  std::uint32_t word_;
  std::uintptr_t address_;
  Instruction result_;
};

}  // namespace

Instruction decode(std::span<const std::uint8_t> code) {
  ByteCursor cursor(code);
  const std::uintptr_t address = cursor.address();
  return Decoder(cursor.read<std::uint32_t>(), address).decode();
}

}  // namespace causal::unwind
