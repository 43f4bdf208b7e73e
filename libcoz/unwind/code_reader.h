// Reads instructions at addresses that may not be mapped.
#pragma once

#include <algorithm>
#include <cerrno>

#include "unwind/instruction.h"
#include "unwind/processor.h"

namespace causal::unwind {

// The kernel is asked about each page before it is read. The answers go stale, so keep one for a single search.
class CodeReader {
 public:
  Instruction at(std::uintptr_t address) {
    if (!is_readable(address)) return {};
    const std::size_t size = std::min(kLongestInstruction, kPage - address % kPage);
    const auto* const code = reinterpret_cast<const std::uint8_t*>(address);
    const Instruction instruction = decode({code, size});
    const bool may_be_cut = instruction.size == 0 && size < kLongestInstruction;
    return may_be_cut && is_readable(address + size) ? decode({code, kLongestInstruction}) : instruction;
  }

  bool follows_call(std::uintptr_t address) {
    return std::ranges::any_of(kCallSizes, [&](std::size_t size) {
      const Instruction instruction = at(address - size);
      return instruction.flow == Instruction::kCall && instruction.size == size;
    });
  }

 private:
  static constexpr std::uintptr_t kPage = 4096;

  // rt_sigprocmask reads the set before it refuses a meaningless request, and every system-call filter allows it.
  bool is_readable(std::uintptr_t address) {
    const std::uintptr_t page = address - address % kPage;
    if (page == 0) return false;
    std::uintptr_t& known = readable_[page / kPage % readable_.size()];
    if (known != page && offer_as_signal_mask(page) == -EINVAL) known = page;
    return known == page;
  }

  std::array<std::uintptr_t, 4> readable_{};
};

}  // namespace causal::unwind
