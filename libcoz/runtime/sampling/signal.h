// The handler of the signal by which samples and breakpoints arrive.
#pragma once

#include <cstdint>

#include "protocol/layout.h"

namespace causal::runtime {

// In a set of signals as the kernel takes it.
inline constexpr std::uint64_t kSignalBit = std::uint64_t{1} << (protocol::kSignal - 1);

// Installs the handler, in front of glibc's own if that is there.
void claim_signal();

// glibc installs its handler, which ignores our signals, when the process creates its first thread.
void reclaim_signal_if_needed();

}  // namespace causal::runtime
