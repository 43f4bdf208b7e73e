// Finds the rule for an address in an object's unwind tables. Pure: it reads nothing outside `image`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "unwind/frame_rule.h"

namespace causal::unwind {

struct TableRule {
  FrameRule rule;
  bool is_bare = false;  // The entry has no instructions: its function has no frame, or its author described none.
};

// `header` is the run-time address of .eh_frame_hdr. Gives nothing where no entry covers `address`,
// and a rule of kind kUnknown where one does but cannot be followed.
std::optional<TableRule> find_frame_rule(std::span<const std::uint8_t> image, std::uintptr_t header,
                                         std::uintptr_t address);

}  // namespace causal::unwind
