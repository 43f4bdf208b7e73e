// The rule for each address of this process: from its unwind table, or else from its code, and then from a cache.
#pragma once

#include <cstdint>
#include <optional>

#include "unwind/frame_rule.h"
#include "unwind/rule_cache.h"

namespace causal::unwind {

[[gnu::visibility("hidden")]] extern constinit RuleCache rule_cache;

// `address` is frame.pc if that is being executed, and one less if it is a return address. Code outside any object may
// change at any time, so it is read anew on each walk, while `generated_budget` has instructions left.
FrameRule look_up_rule(std::uintptr_t address, const Registers& frame, int& generated_budget);

// How to compute the value that the frame's caller will find in a register.
std::optional<ComputedRule> look_up_register(std::uintptr_t address, const Registers& frame, unsigned number);

// Whether it follows a call, or is where a signal handler returns to.
bool is_return_address(std::uintptr_t address);

}  // namespace causal::unwind
