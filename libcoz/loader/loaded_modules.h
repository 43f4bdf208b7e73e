// Which module of the run each object of this process is. Nothing here allocates, takes a lock or changes errno.
// The only system calls are futex, getpid, getcwd, readlinkat and newfstatat, and none for a module with a build id
// that the run has met before.
#pragma once

#include <link.h>

#include "loader/module_table.h"

namespace causal::loader {

// Enters those that the program started with. It may wait for the launcher, for half a second at most.
void enter_initial_modules(ModuleTable& table);

// The same for the result of `newly_opened_object`.
ModuleId enter_opened_module(ModuleTable& table, const link_map& object);

// An object that was not seen being loaded is entered now, without waiting. Signal-safe.
ModuleId module_of(ModuleTable& table, const link_map& object);

// After dlclose, since another object may take the same place.
void forget_unloaded_modules();

}  // namespace causal::loader
