// Translates between this process's addresses and those that mean the same in every process. Signal-safe.
#pragma once

#include "session/layout.h"

namespace causal::runtime {

// Enters the address's module in the ledger if it is new.
session::CodeAddress to_code_address(std::uintptr_t address);

// Zero if the module has not been seen in this process.
std::uintptr_t to_runtime_address(session::CodeAddress address);

// Not signal-safe. For breakpoints, which must be set before any sample has landed in their module.
void register_loaded_modules();

// After an unload, another library may take the same place.
void forget_modules();

}  // namespace causal::runtime
