// Interprets DWARF's call frame instructions (DWARF 5, section 6.4.2) for the three registers that a walk needs.
#pragma once

#include <cstdint>

#include "unwind/byte_cursor.h"
#include "unwind/frame_rule.h"

namespace causal::unwind {

struct CallFrameProgram {
  ByteCursor initial_instructions;
  ByteCursor instructions;
  std::uintptr_t start = 0;
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uint64_t return_register = 0;
  std::uint8_t address_encoding = 0;
};

// Of kind kUnknown if the program is damaged, or says something that a FrameRule cannot.
FrameRule rule_at(const CallFrameProgram& program, std::uintptr_t address);

}  // namespace causal::unwind
