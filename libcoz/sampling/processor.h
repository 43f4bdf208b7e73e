// The few instructions of the runtime that differ between processors.
#pragma once

#include <cstdint>

namespace causal::runtime {

// clone() with these flags, running `body(argument)` on the given stack and then ending the new thread.
long clone_and_run(unsigned long flags, void* stack_top, void (*body)(void*), void* argument);

// What the kernel returns through after a handler; null where it supplies its own.
using Restorer = void (*)();
Restorer signal_restorer();

// In a spin loop, leaves the core's other hardware thread more room.
void relax();

// Whether the instruction before `pc` enters the kernel.
bool follows_system_call(std::uintptr_t pc);

}  // namespace causal::runtime
