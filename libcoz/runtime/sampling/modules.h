// Translates between this process's addresses and those that mean the same in every process. Signal-safe.
#pragma once

#include <link.h>

#include "protocol/layout.h"

namespace causal::runtime {

// Enters the address's module in the ledger if it is new.
protocol::CodeAddress to_code_address(std::uintptr_t address);

// Zero if the module has not been seen in this process.
std::uintptr_t to_runtime_address(protocol::CodeAddress address);

protocol::ModuleId own_executable();

// Neither is signal-safe: they wait for the launcher to open the files. The first is for those that the program
// started with, and does nothing when it is called again.
void register_loaded_modules();
void register_opened_module(const link_map& object);

// After an unload, another library may take the same place.
void forget_modules();

}  // namespace causal::runtime
