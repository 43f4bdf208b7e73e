// Stops after every instruction of some work, and compares a walk with the calls that were really made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>

namespace causal::testing {

struct Walks {
  std::size_t right = 0;      // Every caller, and complete.
  std::size_t cut_short = 0;  // Right as far as it went, and not called complete.
  std::size_t wrong = 0;
  std::uintptr_t last_cut_short = 0;  // The instruction.
  std::uintptr_t last_wrong = 0;
};

std::ostream& operator<<(std::ostream& out, const Walks& walks);

// The work is done once beforehand, which binds its symbols. Stepping ends after `most_steps`.
Walks walk_at_every_instruction(const std::function<void()>& work, std::size_t most_steps = 40'000);

}  // namespace causal::testing
