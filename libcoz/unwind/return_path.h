// Finds the caller of code that has no unwind table, or a wrong one, by reading ahead to the function's return.
//
// The function must undo whatever it has done to the stack, so the instructions between here and its return say where
// the return address is. The stack is never searched, and an old return address that is left in it cannot mislead.
#pragma once

#include <cstdint>
#include <optional>

#include "unwind/frame_rule.h"

namespace causal::unwind {

struct PathSearch {
  const Registers& from;  // Its other registers, if any, serve only to follow a jump to one of them.
  int& budget;            // Of instructions. What is read is taken off.
  bool passes_calls = true;
};

struct ReturnPath {
  ComputedRule rule;
  bool is_only_path = false;  // It has no branch and no call.
};

std::optional<ReturnPath> find_return_path(PathSearch search);

// How to compute the value that the register will have after the return. The rule's slots mean nothing.
std::optional<ComputedRule> find_restored_register(PathSearch search, unsigned number);

}  // namespace causal::unwind
