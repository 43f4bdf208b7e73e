// Finds code that only waits for another thread: time there is waiting, not work.
#pragma once

#include <optional>
#include <string_view>

#include "symbols/binary.h"

namespace causal::symbols {

// The small loop around `address`, if all that it does is poll memory, or poll and `pause`.
// In a loop too large to judge, just the `pause`. `address` must start an instruction, as a sample's does.
std::optional<AddressRange> spin_loop_at(Binary& binary, FileAddress address);

// True for the polling functions of MPI and OpenMP libraries, whose loops are too large to recognise.
bool is_polling_function(std::string_view name);

}  // namespace causal::symbols
