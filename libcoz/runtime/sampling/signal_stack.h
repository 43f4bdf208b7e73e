// Keeps samples off every stack of the program's.
//
// The kernel knows one alternate signal stack for each thread, and that is ours. The one that the program asked for is
// only remembered. When one of its SA_ONSTACK handlers is due, a stub moves the signal's frame from our stack to the
// program's and runs the handler there, just as the kernel would have. All of this is signal-safe.
#pragma once

#include <csignal>
#include <cstdint>

namespace causal::runtime {

struct SignalStacks {
  stack_t lent{};     // Empty unless the kernel has been given it.
  stack_t program{};  // Empty unless `lent` stands in for it.
};

inline constinit thread_local SignalStacks signal_stacks;

inline bool is_within(const stack_t& stack, std::uintptr_t address) {
  return address - reinterpret_cast<std::uintptr_t>(stack.ss_sp) < stack.ss_size;
}

[[gnu::always_inline]] inline bool is_on_program_signal_stack() {
  return is_within(signal_stacks.program, reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
}

// For the calling thread. False from `take_back` means that the thread is running on it.
void lend_signal_stack(const stack_t& stack);
bool take_back_signal_stack();

// sigaltstack(), as the program must see it. Returns 0 or -errno.
long change_program_signal_stack(const stack_t* wanted, stack_t* previous);

// What the kernel is given in place of an SA_ONSTACK handler, and the way back. Each leaves other values as they are.
sighandler_t stub_for(sighandler_t handler);
sighandler_t handler_behind(sighandler_t stub);

}  // namespace causal::runtime
