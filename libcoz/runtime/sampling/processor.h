// The few instructions of the runtime that differ between processors.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <optional>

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

// The one that a signal has found the thread just after.
struct SystemCall {
  long result;
  long first_argument;  // Lost on arm64, whose breakpoints never ask for it.
};
SystemCall system_call_before(const ucontext_t& context);

// Whether the signal found the thread just after what looks like an io_uring_enter() that waited and got EINTR.
// If so, gives its ring's descriptor, or -1 for a registered ring.
std::optional<int> ring_of_interrupted_wait(const ucontext_t& context);
// Makes the thread repeat that call when the handler returns.
void repeat_ring_wait(ucontext_t& context);

// ---- Signal frames, as sampling/signal_stack.h moves them ----

inline constexpr std::size_t kHandlerStubs = 128;
inline constexpr std::size_t kHandlerStubSize = 16;
inline constexpr std::size_t kLeastSignalFrame = 512;

// A stub passes its number and the stack pointer to this. It adds `distance` to every register that points into the
// signal's frame, and jumps to the handler.
struct HandlerEntry {
  sighandler_t handler;
  std::uintptr_t distance;
};
extern "C" HandlerEntry causal_enter_handler(std::uintptr_t frame, std::size_t stub);

std::uintptr_t first_handler_stub();
// `frame` is the stack pointer with which the kernel enters a handler.
ucontext_t& context_in(std::uintptr_t frame);
std::uintptr_t stack_pointer_of(const ucontext_t& context);
// Mends the pointers within a frame that has been copied by `distance`.
void shift_pointers_in(ucontext_t& context, std::uintptr_t distance);

}  // namespace causal::runtime
