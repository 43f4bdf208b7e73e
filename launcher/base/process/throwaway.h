// Tries system calls that a seccomp filter may kill for.
#pragma once

#include <functional>
#include <optional>

namespace causal::process {

// Runs `probe` in a child that is then thrown away, and returns its result; nothing if the child was killed.
std::optional<int> in_throwaway_child(const std::function<int()>& probe);

}  // namespace causal::process
