// sources: libcoz/unwind/eh_frame.cpp libcoz/unwind/call_frame_program.cpp
#include <cstdlib>

#include "unwind/call_frame_program.h"
#include "unwind/eh_frame.h"

// The input serves both as a whole image and as bare instructions, which are hard to reach through a valid index.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal::unwind;
  const auto start = reinterpret_cast<std::uintptr_t>(data);
  const FrameRule found = find_frame_rule({data, size}, start, start + 64).value_or(TableRule{}).rule;

  ByteCursor input({data, size});
  CallFrameProgram program{.code_alignment = input.uleb(), .data_alignment = input.sleb(), .return_register = 16};
  program.initial_instructions = input.take(input.byte());
  program.instructions = input;
  if (found.kind > FrameRule::kOutermost || rule_at(program, 1000).kind == FrameRule::kSignal) std::abort();
  return 0;
}
