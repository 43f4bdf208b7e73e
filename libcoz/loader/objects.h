// The dynamic loader's list of this process's objects, read without its locks.
#pragma once

#include <link.h>

#include "loader/identity.h"

namespace causal::loader {

// Null if the address is in no object. Signal-safe.
const link_map* object_at(const void* address);

// The injected library itself.
const link_map& own_object();

// The executable, which heads the list.
const link_map& first_object();

// The last of those that the program started with. Those are never unloaded, so the list is safe to walk up to here.
// It is noted at the first call, which must come while the program starts.
const link_map& last_initial_object();

// Where the start of the object's file is mapped, if it is; `segments_in` tells.
const void* first_page_of(const link_map& object);

// Signal-safe.
bool is_built_by_go(const link_map& object);

// Every object's _init calls the weak symbol __gmon_start__, once the loader has relocated the object and before its
// constructors. So a preloaded definition sees each dlopen, under the loader's lock, and dlopen keeps its true caller.
// Given that definition's return address, this is the object that has just been opened, or null for an initial one.
//
// It is not called for an object linked with -nostartfiles, nor in a -pg program that exports its own definition.
const link_map* newly_opened_object(const void* return_address);

}  // namespace causal::loader
