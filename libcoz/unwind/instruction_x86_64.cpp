// The encodings are those of Intel's Software Developer's Manual, volume 2, appendix A.
#include "unwind/byte_cursor.h"
#include "unwind/instruction.h"
#include "unwind/processor.h"

namespace causal::unwind {
namespace {

// As instructions number them.
enum Register : std::uint8_t { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR11 = 11, kNoRegister = 16 };

constexpr unsigned dwarf_number(unsigned number) {
  constexpr std::array<std::uint8_t, 8> kFirstEight{0, 2, 1, 3, 7, 6, 4, 5};
  return number < 8 ? kFirstEight[number] : number;
}

template <typename... Values>
constexpr bool is_any(unsigned opcode, Values... values) {
  return ((opcode == static_cast<unsigned>(values)) || ...);
}

constexpr bool is_within(unsigned opcode, unsigned first, unsigned last) { return opcode - first <= last - first; }

class Decoder {
 public:
  explicit Decoder(std::span<const std::uint8_t> code) : code_(code), start_(code_.address()) {}

  Instruction decode() {
    result_.flow = Instruction::kNext;
    const unsigned opcode = read_prefixes();
    if (opcode == 0x0f) {
      escaped();
    } else if (is_any(opcode, 0xc4, 0xc5, 0x62)) {
      vector(opcode);
    } else if (opcode < 0x40) {
      arithmetic(opcode);
    } else if (!stack_operation(opcode) && !transfer(opcode) && !data_move(opcode)) {
      other(opcode);
    }
    if (code_.failed()) return {};
    result_.size = static_cast<std::uint8_t>(code_.address() - start_);
    return result_;
  }

 private:
  enum Width : bool { kByte, kFull };
  static constexpr unsigned kRexB = 1, kRexX = 2, kRexR = 4, kRexW = 8;

  // In most pairs of opcodes, the even one works on bytes.
  static Width width_of(unsigned opcode) { return Width{opcode % 2 != 0}; }
  bool is_64_bit() const { return (rex_ & kRexW) != 0; }
  unsigned extended(unsigned number, unsigned bit) const { return number % 8 + ((rex_ & bit) != 0 ? 8 : 0); }
  unsigned variant() const { return reg_ % 8; }

  // Returns the byte after them.
  unsigned read_prefixes() {
    for (;;) {
      const unsigned byte = code_.byte();
      if (is_within(byte, 0x40, 0x4f)) {
        rex_ = byte;
        continue;
      }
      if (!is_any(byte, 0x66, 0xf2, 0xf3, 0x64, 0x65, 0x67, 0x26, 0x2e, 0x36, 0x3e, 0xf0)) return byte;
      rex_ = 0;
      is_16_bit_ |= byte == 0x66;
      has_odd_address_ |= is_any(byte, 0x64, 0x65, 0x67);
      if (is_any(byte, 0xf2, 0xf3)) repeat_ = byte;
    }
  }

  // The ModRM byte, and what it brings with it.
  void read_operands() {
    const unsigned byte = code_.byte(), mode = byte >> 6;
    reg_ = extended(byte >> 3, kRexR);
    if (mode == 3) {
      rm_ = extended(byte, kRexB);
      return;
    }
    const bool has_sib = byte % 8 == kRsp;
    const unsigned base = has_sib ? code_.byte() : byte;
    const bool has_index = has_sib && extended(base >> 3, kRexX) != kRsp;
    const bool has_base = mode != 0 || base % 8 != kRbp;
    if (mode == 1) displacement_ = immediate(kByte);
    if (mode == 2 || !has_base) displacement_ = code_.read<std::int32_t>();
    if (has_base && !has_index && !has_odd_address_) base_ = extended(base, kRexB);
    is_pc_relative_ = !has_base && !has_sib;
  }

  std::int32_t immediate(Width width) {
    if (width == kByte) return code_.read<std::int8_t>();
    return is_16_bit_ && !is_64_bit() ? code_.read<std::int16_t>() : code_.read<std::int32_t>();
  }

  void overwrite(unsigned number, Width width = kFull) {
    if (number == kNoRegister) return;
    if (width == kByte && rex_ == 0) number %= 4;  // %ah to %bh have the numbers of %rsp to %rdi.
    result_.overwritten |= 1U << dwarf_number(number);
  }

  void overwrite_all(std::initializer_list<Register> registers) {
    for (const Register number : registers) overwrite(number);
  }

  void move(Move::Kind kind, unsigned subject, unsigned base, std::int32_t offset) {
    result_.add(kind, dwarf_number(subject), dwarf_number(base), offset);
  }

  // kNoRegister has the number of kDwarfReturn, which is free to stand for any other operand until the return.
  void push(unsigned number) {
    if (is_16_bit_) code_.fail();
    if (number == kNoRegister) result_.overwritten |= 1U << kDwarfReturn;
    move(Move::kStore, number, kRsp, -8);
    move(Move::kCopy, kRsp, kRsp, -8);
  }

  void pop(unsigned number) {
    if (is_16_bit_) code_.fail();
    move(Move::kCopy, kRsp, kRsp, 8);
    move(Move::kLoad, number, kRsp, -8);
  }

  void go(Instruction::Flow flow, Width width) {
    const std::int32_t distance = width == kByte ? immediate(kByte) : code_.read<std::int32_t>();
    result_.flow = flow;
    result_.target = code_.address() + distance;
  }

  void leave_by(Instruction::Flow flow) {
    result_.flow = flow;
    pop(kNoRegister);
  }

  // add, or, adc, sbb, and, sub, xor and cmp.
  void arithmetic(unsigned opcode) {
    const unsigned form = opcode % 8;
    if (form >= 6) return code_.fail();
    if (form < 4) {
      read_operands();
    } else {
      immediate(width_of(opcode));
    }
    if (opcode < 0x38) overwrite(form < 2 ? rm_ : form < 4 ? reg_ : unsigned{kRax}, width_of(opcode));
  }

  void arithmetic_with_constant(unsigned opcode) {
    constexpr unsigned kAdd = 0, kSubtract = 5, kCompare = 7;
    read_operands();
    const std::int32_t value = immediate(Width{opcode == 0x81});
    if (opcode != 0x80 && is_64_bit() && rm_ != kNoRegister && is_any(variant(), kAdd, kSubtract) &&
        value != INT32_MIN) {
      move(Move::kCopy, rm_, rm_, variant() == kAdd ? value : -value);
    } else if (variant() != kCompare) {
      overwrite(rm_, width_of(opcode));
    }
  }

  bool stack_operation(unsigned opcode) {
    if (is_within(opcode, 0x50, 0x57)) {
      push(extended(opcode, kRexB));
    } else if (is_within(opcode, 0x58, 0x5f)) {
      pop(extended(opcode, kRexB));
    } else if (is_any(opcode, 0x68, 0x6a, 0x9c)) {
      if (opcode != 0x9c) immediate(Width{opcode == 0x68});
      push(kNoRegister);
    } else if (is_any(opcode, 0x8f, 0x9d)) {
      if (opcode == 0x8f) read_operands();
      if (variant() != 0) code_.fail();  // AMD's XOP.
      pop(rm_);
    } else if (opcode == 0xc9) {  // leave
      move(Move::kCopy, kRsp, kRbp, 0);
      pop(kRbp);
    } else {
      return false;
    }
    return true;
  }

  bool transfer(unsigned opcode) {
    if (is_within(opcode, 0x70, 0x7f) || is_within(opcode, 0xe0, 0xe3)) {
      if (is_within(opcode, 0xe0, 0xe2)) overwrite(kRcx);
      go(Instruction::kBranch, kByte);
    } else if (opcode == 0xe8) {
      go(Instruction::kCall, kFull);
    } else if (is_any(opcode, 0xe9, 0xeb)) {
      go(Instruction::kJump, Width{opcode == 0xe9});
    } else if (opcode == 0xc3) {
      leave_by(Instruction::kReturn);
    } else {
      return false;
    }
    return true;
  }

  // mov and lea.
  bool data_move(unsigned opcode) {
    if (!is_within(opcode, 0x88, 0x8b) && opcode != 0x8d) return false;
    read_operands();
    const bool is_to_rm = opcode < 0x8a;
    if (opcode % 2 == 0 || !is_64_bit() || (rm_ == kNoRegister && base_ == kNoRegister)) {
      overwrite(is_to_rm ? rm_ : reg_, width_of(opcode));
    } else if (rm_ != kNoRegister) {
      move(Move::kCopy, is_to_rm ? rm_ : reg_, is_to_rm ? reg_ : rm_, 0);
    } else {
      move(is_to_rm ? Move::kStore : opcode == 0x8b ? Move::kLoad : Move::kCopy, reg_, base_, displacement_);
    }
    return true;
  }

  // test, not, neg, mul and div.
  void unary_group(Width width) {
    read_operands();
    if (variant() < 2) {
      immediate(width);
    } else if (variant() < 4) {
      overwrite(rm_, width);
    } else {
      overwrite_all({kRax, kRdx});
    }
  }

  // inc, dec, and call, jmp and push with an operand.
  void indirect_group(Width width) {
    constexpr unsigned kCall = 2, kJump = 4, kPush = 6;
    read_operands();
    if (variant() < 2) {
      overwrite(rm_, width);
    } else if (width == kByte || !is_any(variant(), kCall, kJump, kPush)) {
      code_.fail();
    } else if (variant() == kCall) {
      result_.flow = Instruction::kCall;
    } else if (variant() == kPush) {
      push(rm_);
    } else if (is_pc_relative_) {
      leave_by(Instruction::kTailCall);
    } else {
      result_.flow = rm_ == kNoRegister ? Instruction::kDeadEnd : Instruction::kJumpToRegister;
      result_.target = dwarf_number(rm_);
    }
  }

  void other(unsigned opcode) {
    const Width width = width_of(opcode);
    if (is_any(opcode, 0x80, 0x81, 0x83)) {
      arithmetic_with_constant(opcode);
    } else if (is_any(opcode, 0xf6, 0xf7)) {
      unary_group(width);
    } else if (is_any(opcode, 0xfe, 0xff)) {
      indirect_group(width);
    } else if (is_any(opcode, 0x63, 0x69, 0x6b)) {  // movsxd, imul
      read_operands();
      if (opcode != 0x63) immediate(Width{opcode == 0x69});
      overwrite(reg_);
    } else if (is_any(opcode, 0x84, 0x85) || is_within(opcode, 0xd8, 0xdf)) {  // test, x87
      read_operands();
      if (opcode == 0xdf && variant() == 4 && rm_ != kNoRegister) overwrite(kRax);
    } else if (is_any(opcode, 0x86, 0x87)) {  // xchg
      read_operands();
      overwrite(reg_, width);
      overwrite(rm_, width);
    } else if (is_any(opcode, 0xc0, 0xc1, 0xc6, 0xc7) || is_within(opcode, 0xd0, 0xd3)) {  // Shifts, mov of a constant
      read_operands();
      if (opcode < 0xd0) immediate(Width{opcode == 0xc7});
      if (is_any(opcode, 0xc6, 0xc7) && variant() != 0) code_.fail();  // Transactions
      overwrite(rm_, width);
    } else {
      without_modrm(opcode);
    }
  }

  void without_modrm(unsigned opcode) {
    if (opcode == 0x90 && (rex_ & kRexB) == 0) {
      result_.flow = Instruction::kFiller;
    } else if (is_within(opcode, 0x90, 0x97)) {  // xchg
      overwrite(kRax);
      overwrite(extended(opcode, kRexB));
    } else if (is_any(opcode, 0x98, 0x99, 0x9f)) {  // Sign extensions, lahf
      overwrite(opcode == 0x99 ? kRdx : kRax);
    } else if (is_any(opcode, 0xa8, 0xa9)) {  // test
      immediate(width_of(opcode));
    } else if (is_within(opcode, 0xa4, 0xaf)) {  // String operations
      overwrite_all({kRax, kRcx, kRsi, kRdi});
    } else if (is_within(opcode, 0xb0, 0xbf)) {  // mov of a constant
      const Width width{opcode >= 0xb8};
      immediate(width);
      if (width == kFull && is_64_bit()) code_.take(4);
      overwrite(extended(opcode, kRexB), width);
    } else if (!is_any(opcode, 0x9b, 0x9e, 0xf5, 0xf8, 0xf9, 0xfc, 0xfd)) {  // These change flags at most.
      code_.fail();
    }
  }

  // After the byte 0f.
  void escaped() {
    const unsigned opcode = code_.byte();
    if (is_any(opcode, 0x38, 0x3a)) {
      in_map(opcode == 0x38 ? 2 : 3, code_.byte());
    } else if (is_within(opcode, 0x80, 0x8f)) {
      go(Instruction::kBranch, kFull);
    } else if (is_within(opcode, 0xc8, 0xcf)) {  // bswap
      overwrite(extended(opcode, kRexB));
    } else if (opcode == 0x05) {  // syscall
      overwrite_all({kRax, kRcx, kR11});
    } else if (is_any(opcode, 0x31, 0xa2)) {  // rdtsc, cpuid
      overwrite_all({kRax, kRcx, kRdx});
      if (opcode == 0xa2) overwrite(kRbx);
    } else if (is_within(opcode, 0x04, 0x0c) || is_within(opcode, 0x20, 0x27) || is_within(opcode, 0x30, 0x3f) ||
               is_any(opcode, 0x00, 0x0f, 0x78, 0x79, 0xa0, 0xa1, 0xa6, 0xa7, 0xa8, 0xa9, 0xaa, 0xb2, 0xb4, 0xb5, 0xb9,
                      0xff)) {
      code_.fail();  // Traps, the system's own, and long obsolete ones.
    } else if (opcode != 0x0e) {
      in_map(1, opcode);
      overwrite_as_integer_operation(opcode);
    }
  }

  void overwrite_as_integer_operation(unsigned opcode) {
    if (is_any(opcode, 0x1e, 0x1f)) result_.flow = Instruction::kFiller;  // endbr64, nop
    if (opcode == 0x01 && !is_any(variant(), 2, 5, 7)) code_.fail();      // All but xgetbv, rdtscp and their neighbours
    if (opcode == 0x01 && variant() == 2) overwrite_all({kRbx});          // enclu
    if (is_any(opcode, 0x01, 0xb0, 0xb1, 0xc7)) overwrite_all({kRax, kRcx, kRdx});
    if (is_within(opcode, 0x40, 0x4f) || is_within(opcode, 0xbc, 0xbf) ||
        is_any(opcode, 0x02, 0x03, 0xaf, 0xb6, 0xb7, 0xb8, 0xc1))
      overwrite(reg_);
    if (opcode == 0xc0) overwrite(reg_, kByte);
    if (is_within(opcode, 0x90, 0x9f) || is_any(opcode, 0xb0, 0xc0)) overwrite(rm_, kByte);
    if (is_any(opcode, 0xa4, 0xa5, 0xab, 0xac, 0xad, 0xb1, 0xb3, 0xbb, 0xc1, 0xc7) ||
        (opcode == 0xba && variant() > 4) || (is_any(opcode, 0x1e, 0xae) && repeat_ == 0xf3 && variant() < 2))
      overwrite(rm_);
  }

  // After a VEX or EVEX prefix's first byte.
  void vector(unsigned prefix) {
    const unsigned first = code_.byte();
    const unsigned second = prefix == 0xc5 ? first : code_.byte();
    if (prefix == 0x62) code_.byte();
    rex_ = 0x40 | (~first >> 5 & (prefix == 0xc5 ? kRexR : kRexR | kRexX | kRexB));
    repeat_ = second % 4 == 2 ? 0xf3 : second % 4 == 3 ? 0xf2 : 0;
    const unsigned map = prefix == 0xc5 ? 1 : first % (prefix == 0x62 ? 8 : 32);
    const unsigned opcode = code_.byte();
    if (!is_any(map, 1, 2, 3, 5, 6)) return code_.fail();
    in_map(map, opcode);
    if (map == 1 && (opcode == 0x93 || (is_any(opcode, 0x78, 0x79) && repeat_ != 0))) overwrite(reg_);
    if (map == 2 && is_any(opcode, 0xf3, 0xf6)) overwrite(~second >> 3 & 15);  // blsr and its like, mulx
  }

  // What the plain, VEX and EVEX forms have in common. Few of them write to a general register.
  void in_map(unsigned map, unsigned opcode) {
    if (map == 1 && opcode == 0x77) return;  // emms, vzeroupper
    read_operands();
    if (map == 1) {
      if (is_within(opcode, 0x70, 0x73) || is_any(opcode, 0xa4, 0xac, 0xba, 0xc2, 0xc4, 0xc5, 0xc6)) code_.byte();
      if (is_any(opcode, 0x50, 0xc5, 0xd7) || (is_any(opcode, 0x2c, 0x2d) && repeat_ != 0)) overwrite(reg_);
      if (opcode == 0x7e && repeat_ == 0) overwrite(rm_);
    } else if (map == 2) {
      if (opcode >= 0xf0 && opcode != 0xf3 && (opcode != 0xf1 || repeat_ != 0)) overwrite(reg_);
    } else if (map == 3) {
      code_.byte();
      if (is_within(opcode, 0x14, 0x17)) overwrite(rm_);
      if (is_any(opcode, 0x61, 0x63)) overwrite(kRcx);
      if (opcode == 0xf0) overwrite(reg_);
    }
  }

  ByteCursor code_;
  std::uintptr_t start_;
  Instruction result_;
  unsigned rex_ = 0;
  unsigned repeat_ = 0;
  bool is_16_bit_ = false;
  bool has_odd_address_ = false;  // In another segment, or of 32 bits.
  bool is_pc_relative_ = false;
  unsigned reg_ = 0;
  unsigned rm_ = kNoRegister;    // If the second operand is a register.
  unsigned base_ = kNoRegister;  // If it is in memory, at just a register and the displacement.
  std::int32_t displacement_ = 0;
};

static_assert(kNoRegister == kDwarfReturn);

}  // namespace

Instruction decode(std::span<const std::uint8_t> code) { return Decoder(code).decode(); }

}  // namespace causal::unwind
