#include "tools/split_lock/lock_finder.h"

namespace causal::split_lock {

const Neighbours& LockFinder::at(const counters::CodePoint& point) {
  const auto [entry, is_new] = points_.try_emplace(point);
  Neighbours& neighbours = entry->second;
  if (!is_new) return neighbours;
  neighbours.readable = point.file == "[vdso]";  // It takes no locks.
  const auto code = locator_.code_at(point);
  const auto range = code ? code->binary->function_range(code->address) : std::nullopt;
  if (!range) return neighbours;

  const auto [function, is_new_function] = functions_.try_emplace({code->binary, range->begin});
  auto& accesses = function->second;
  if (is_new_function) accesses = locked_accesses(code->binary->bytes(*range));
  neighbours.readable = true;
  const auto offset = static_cast<std::uint64_t>(code->address) - static_cast<std::uint64_t>(range->begin);
  const auto next = accesses.lower_bound(offset);
  if (next != accesses.end() && next->first == offset) neighbours.starting_here = &next->second;
  if (next != accesses.begin()) {
    const auto& [start, access] = *std::prev(next);
    if (start + access.length == offset) neighbours.ending_here = &access;
  }
  return neighbours;
}

}  // namespace causal::split_lock
