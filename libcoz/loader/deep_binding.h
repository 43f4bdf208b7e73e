// A library that is opened with RTLD_DEEPBIND looks in its own dependencies first, and so finds libc before our
// wrappers.
#pragma once

#include <link.h>

namespace causal::loader {

// The function that this library's wrapper of `name` calls. Null if there is none.
using NextDefinition = void* (*)(const char* name);

// Points at our wrapper each reference of the object that would reach the very function that the wrapper calls.
// No other is touched, so every call still ends where it would have. The only system call is mprotect.
// For the result of `newly_opened_object`, while the loader's lock is held.
void route_through_wrappers(const link_map& object, NextDefinition next_definition);

}  // namespace causal::loader
