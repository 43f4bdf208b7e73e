#include "unwind/call_frame_program.h"

#include <algorithm>
#include <array>

#include "unwind/processor.h"

namespace causal::unwind {
namespace {

enum Instruction : std::uint8_t {
  kNop = 0x00,
  kSetLoc,
  kAdvanceLoc1,
  kAdvanceLoc2,
  kAdvanceLoc4,
  kOffsetExtended,
  kRestoreExtended,
  kUndefined,
  kSameValue,
  kRegister,
  kRememberState,
  kRestoreState,
  kDefCfa,
  kDefCfaRegister,
  kDefCfaOffset,
  kDefCfaExpression,
  kExpression,
  kOffsetExtendedSigned,
  kDefCfaSigned,
  kDefCfaOffsetSigned,
  kValOffset,
  kValOffsetSigned,
  kValExpression,
  kNegateReturnSigning = 0x2d,
  kArgumentsSize = 0x2e,
  // These three hold an operand in their low six bits.
  kAdvanceLoc = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

enum Operation : std::uint8_t {
  kDeref = 0x06,
  kAnd = 0x1a,
  kMultiply = 0x1e,
  kPlus = 0x22,
  kPlusConstant = 0x23,
  kShiftLeft = 0x24,
  kAtLeast = 0x2a,
  kLiteral = 0x30,
  kBaseRegister = 0x70,
};

struct Saved {
  enum Place : std::uint8_t { kUnchanged, kNowhere, kNearCfa, kNearFp, kElsewhere };
  Place place = kUnchanged;
  std::int16_t slot = 0;
};

struct Row {
  FrameRule::Kind kind = FrameRule::kUnknown;
  ComputedRule::Form form = ComputedRule::kSum;  // These three are for the kind kComputed.
  std::uint8_t base = 0;
  std::uint16_t added = 0;
  std::int32_t cfa_offset = 0;
  Saved fp;
  Saved return_address;
};

Saved saved_at(Saved::Place place, std::int64_t offset) {
  const std::int64_t slot = offset / 8;
  if (offset % 8 != 0 || slot <= FrameRule::kLost || slot > INT16_MAX) return {Saved::kElsewhere};
  return {place, static_cast<std::int16_t>(slot)};
}

class Interpreter {
 public:
  Interpreter(const CallFrameProgram& program, std::uintptr_t address)
      : program_(program), address_(address), location_(program.start) {}

  FrameRule rule() {
    if (!run(program_.initial_instructions)) return {};
    initial_ = row_;
    if (!run(program_.instructions)) return {};

    const Saved& caller = row_.return_address;
    if (caller.place == Saved::kNowhere) return {.kind = FrameRule::kOutermost};
    if (caller.place != Saved::kNearCfa && caller.place != Saved::kUnchanged) return {};
    if (row_.cfa_offset == kUnusableOffset) return {};
    if (row_.kind == FrameRule::kComputed) return computed_rule();
    return {row_.kind, row_.cfa_offset,
            slot(row_.fp, row_.kind == FrameRule::kRealigned ? Saved::kNearFp : Saved::kNearCfa),
            slot(caller, Saved::kNearCfa)};
  }

 private:
  static constexpr std::int32_t kUnusableOffset = INT32_MAX;

  static std::int16_t slot(Saved saved, Saved::Place expected) {
    if (saved.place == Saved::kUnchanged) return FrameRule::kUnchanged;
    return saved.place == expected ? saved.slot : FrameRule::kLost;
  }

  FrameRule computed_rule() const {
    std::optional<ComputedRule> rule = ComputedRule::of(row_.form, row_.base, row_.cfa_offset, row_.added);
    if (!rule || !rule->set_slots(slot(row_.fp, Saved::kNearCfa), slot(row_.return_address, Saved::kNearCfa)))
      return {};
    return rule->packed();
  }

  bool run(ByteCursor code) {
    while (!code.empty() && location_ <= address_) execute(code);
    return !code.failed();
  }

  void execute(ByteCursor& code) {
    const std::uint8_t first = code.byte();
    const std::uint8_t operand = first & 0x3f;
    switch (first < kAdvanceLoc ? first : first - operand) {
      case kNop:
      case kNegateReturnSigning: break;
      case kArgumentsSize: code.uleb(); break;
      case kSetLoc: location_ = code.encoded_address(program_.address_encoding); break;
      case kAdvanceLoc: advance(operand); break;
      case kAdvanceLoc1: advance(code.byte()); break;
      case kAdvanceLoc2: advance(code.read<std::uint16_t>()); break;
      case kAdvanceLoc4: advance(code.read<std::uint32_t>()); break;
      case kOffset: save(operand, saved_at(Saved::kNearCfa, factored(code.uleb()))); break;
      case kRestore: restore(operand); break;
      case kRestoreExtended: restore(code.uleb()); break;
      case kRememberState:
        if (remembered_ == stack_.size()) return code.fail();
        stack_[remembered_++] = row_;
        break;
      case kRestoreState:
        if (remembered_ == 0) return code.fail();
        row_ = stack_[--remembered_];
        break;
      case kDefCfa:
        set_cfa_register(code.uleb());
        set_cfa_offset(static_cast<std::int64_t>(code.uleb()));
        break;
      case kDefCfaSigned:
        set_cfa_register(code.uleb());
        set_cfa_offset(factored(code.sleb()));
        break;
      case kDefCfaRegister: set_cfa_register(code.uleb()); break;
      case kDefCfaOffset: set_cfa_offset(static_cast<std::int64_t>(code.uleb())); break;
      case kDefCfaOffsetSigned: set_cfa_offset(factored(code.sleb())); break;
      case kDefCfaExpression: set_cfa_expression(code.take(code.uleb())); break;
      default: {
        const std::uint64_t number = code.uleb();
        save(number, read_register_rule(first, code));
      }
    }
  }

  Saved read_register_rule(std::uint8_t instruction, ByteCursor& code) const {
    switch (instruction) {
      case kOffsetExtended: return saved_at(Saved::kNearCfa, factored(code.uleb()));
      case kOffsetExtendedSigned: return saved_at(Saved::kNearCfa, factored(code.sleb()));
      case kUndefined: return {Saved::kNowhere};
      case kSameValue: return {Saved::kUnchanged};
      case kRegister:
      case kValOffset:
      case kValOffsetSigned: code.uleb(); break;
      case kValExpression: code.take(code.uleb()); break;
      case kExpression: {
        ByteCursor expression = code.take(code.uleb());
        if (expression.byte() != kBaseRegister + kDwarfFp) break;
        const std::int64_t offset = expression.sleb();
        if (expression.empty() && !expression.failed()) return saved_at(Saved::kNearFp, offset);
        break;
      }
      default: code.fail();
    }
    return {Saved::kElsewhere};
  }

  // Takes the operations from the front of the expression if they are there.
  static bool skip(ByteCursor& expression, std::initializer_list<std::uint64_t> bytes) {
    ByteCursor rest = expression;
    if (!std::ranges::all_of(bytes, [&](std::uint64_t byte) { return rest.byte() == byte; })) return false;
    expression = rest;
    return true;
  }

  // Linkers write one expression, for the PLT. All others fetch a stack pointer that was saved before realigning.
  void set_cfa_expression(ByteCursor expression) {
    const std::uint64_t base = expression.byte() - std::uint64_t{kBaseRegister};
    set_cfa_offset(expression.sleb());
    row_.kind = FrameRule::kUnknown;
    if (base == kDwarfSp && skip(expression, {kBaseRegister + program_.return_register, 0, kLiteral + 15, kAnd})) {
      const std::uintptr_t after_push = expression.byte() - std::uintptr_t{kLiteral};
      if (!skip(expression, {kAtLeast, kLiteral + 3, kShiftLeft, kPlus}) || !expression.empty()) return;
      row_.kind = FrameRule::kFromSp;
      if (address_ % 16 >= after_push) set_cfa_offset(std::int64_t{row_.cfa_offset} + 8);
    } else if (skip(expression, {kDeref})) {
      set_loaded_cfa(ComputedRule::kLoaded, base, expression);
    } else if (base == kDwarfSp) {
      const std::uint64_t index = expression.byte() - std::uint64_t{kBaseRegister};
      if (skip(expression, {0, kLiteral + 8, kMultiply, kPlus, kDeref}))
        set_loaded_cfa(ComputedRule::kIndexed, index, expression);
    }
  }

  void set_loaded_cfa(ComputedRule::Form form, std::uint64_t base, ByteCursor rest) {
    const std::uint64_t added = skip(rest, {kPlusConstant}) ? rest.uleb() : 0;
    if (rest.failed() || !rest.empty() || base >= kDwarfRegisters || added > UINT16_MAX) return;
    const bool is_compilers = form == ComputedRule::kLoaded && base == kDwarfFp && added == 0;
    row_.kind = is_compilers ? FrameRule::kRealigned : FrameRule::kComputed;
    row_.form = form;
    row_.base = static_cast<std::uint8_t>(base);
    row_.added = static_cast<std::uint16_t>(added);
  }

  void set_cfa_register(std::uint64_t number) {
    row_.kind = number == kDwarfSp   ? FrameRule::kFromSp
                : number == kDwarfFp ? FrameRule::kFromFp
                                     : FrameRule::kComputed;
    if (number >= kDwarfRegisters) row_.kind = FrameRule::kUnknown;
    row_.form = ComputedRule::kSum;
    row_.base = static_cast<std::uint8_t>(number);
    row_.added = 0;
  }

  void set_cfa_offset(std::int64_t offset) {
    const bool fits = offset >= -FrameRule::kLargestFrame && offset <= FrameRule::kLargestFrame;
    row_.cfa_offset = fits ? static_cast<std::int32_t>(offset) : kUnusableOffset;
  }

  void save(std::uint64_t number, Saved saved) {
    if (number == kDwarfFp) row_.fp = saved;
    if (number == program_.return_register) row_.return_address = saved;
  }

  void restore(std::uint64_t number) { save(number, number == kDwarfFp ? initial_.fp : initial_.return_address); }
  void advance(std::uint64_t delta) { location_ += delta * program_.code_alignment; }

  std::int64_t factored(std::uint64_t value) const {
    return static_cast<std::int64_t>(value * static_cast<std::uint64_t>(program_.data_alignment));
  }

  const CallFrameProgram& program_;
  std::uintptr_t address_;
  std::uintptr_t location_;
  Row row_;
  Row initial_;
  std::array<Row, 6> stack_;
  std::size_t remembered_ = 0;
};

}  // namespace

FrameRule rule_at(const CallFrameProgram& program, std::uintptr_t address) {
  return Interpreter(program, address).rule();
}

}  // namespace causal::unwind
