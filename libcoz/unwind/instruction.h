// What one machine instruction does to the flow of control and to the general registers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace causal::unwind {

// Registers have their DWARF numbers.
struct Move {
  enum Kind : std::uint8_t {
    kCopy,   // subject = base + offset.
    kLoad,   // subject = *(base + offset).
    kStore,  // *(base + offset) = subject.
  };
  Kind kind = kCopy;
  std::uint8_t subject = 0;
  std::uint8_t base = 0;
  std::int32_t offset = 0;
};

struct Instruction {
  enum Flow : std::uint8_t {
    kDeadEnd,  // A trap, a jump to who knows where, or bytes that are not understood.
    kNext,
    kFiller,  // Does nothing, and is often found between two functions or at the start of one.
    kBranch,
    kJump,
    kJumpToRegister,  // The one that `target` numbers.
    kCall,            // `target` is 0 if the call is indirect.
    kTailCall,        // Through the GOT. The moves are those of the return that the callee will make.
    kReturn,          // After the moves, the return address is in kDwarfReturn.
  };

  Flow flow = kDeadEnd;
  std::uint8_t size = 0;
  std::uint8_t move_count = 0;
  std::uint32_t overwritten =
      0;  // A bit for each register that gets a value which no move describes. Before the moves.
  std::uintptr_t target = 0;
  std::array<Move, 3> moves;

  void add(Move::Kind kind, unsigned subject, unsigned base, std::int32_t offset) {
    moves[move_count++] = {kind, static_cast<std::uint8_t>(subject), static_cast<std::uint8_t>(base), offset};
  }
};

// Decodes the instruction at the start of `code`, which is where it runs. Pure: it reads nothing outside `code`.
Instruction decode(std::span<const std::uint8_t> code);

}  // namespace causal::unwind
