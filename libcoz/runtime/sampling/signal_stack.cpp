#include "runtime/sampling/signal_stack.h"

#include <ucontext.h>

#include <cerrno>

#include "loader/objects.h"
#include "runtime/sampling/kernel.h"
#include "runtime/sampling/signal.h"

namespace causal::runtime {
namespace {

constexpr int kAutoDisarm = static_cast<int>(1U << 31);  // SS_AUTODISARM, which glibc does not name.
constexpr std::size_t kRoomyStack = 32 << 10;
constexpr std::uintptr_t kFrameAlignment = 64;
constexpr std::uintptr_t kRedZone = 128;

// Each stub serves one handler for good, so that it stays right wherever the program has kept its address.
constinit Relaxed<sighandler_t> handlers[kHandlerStubs];

std::uintptr_t top_of(const stack_t& stack) { return reinterpret_cast<std::uintptr_t>(stack.ss_sp) + stack.ss_size; }

// Puts the lent stack in the place of whichever the kernel has now.
void stand_in() {
  SignalStacks& stacks = signal_stacks;
  stack_t current{};
  kernel(SYS_sigaltstack, nullptr, &current);
  if (current.ss_sp == stacks.lent.ss_sp) return;
  stacks.program = {};
  // Handlers on such a stack may switch to other contexts and back, which only the kernel can follow.
  if ((current.ss_flags & kAutoDisarm) != 0 && current.ss_size >= kRoomyStack) return;
  if (kernel(SYS_sigaltstack, &stacks.lent, nullptr) == 0 && (current.ss_flags & SS_DISABLE) == 0)
    stacks.program = current;
}

class SignalsBlocked {
 public:
  SignalsBlocked() { kernel(SYS_rt_sigprocmask, SIG_SETMASK, &kAll, &previous_, sizeof kAll); }
  ~SignalsBlocked() { kernel(SYS_rt_sigprocmask, SIG_SETMASK, &previous_, nullptr, sizeof kAll); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  std::uint64_t previous_ = 0;
};

// How far the signal frame at `frame` has been moved. Zero if the handler must run where it is.
std::uintptr_t move_frame(std::uintptr_t frame) {
  const SignalStacks& stacks = signal_stacks;
  const std::uintptr_t end = top_of(stacks.lent);
  if (stacks.program.ss_size == 0 || !is_within(stacks.lent, frame) || end - frame < kLeastSignalFrame) return 0;
  const ucontext_t& context = context_in(frame);
  // One handler may call another through its stub, and a signal may interrupt a stub.
  const std::uintptr_t interrupted = stack_pointer_of(context);
  if (context.uc_stack.ss_sp != stacks.lent.ss_sp || is_within(stacks.lent, interrupted)) return 0;
  const std::uintptr_t top = is_within(stacks.program, interrupted) ? interrupted - kRedZone : top_of(stacks.program);
  const std::uintptr_t distance = (top - end) & ~(kFrameAlignment - 1);
  if (!is_within(stacks.program, frame + distance)) return 0;
  // Word by word, since a sanitizer may have replaced memcpy.
  for (std::uintptr_t at = frame; at < end; at += sizeof(long))
    *reinterpret_cast<volatile long*>(at + distance) = *reinterpret_cast<const long*>(at);
  shift_pointers_in(context_in(frame + distance), distance);
  return distance;
}

}  // namespace

extern "C" [[gnu::used]] HandlerEntry causal_enter_handler(std::uintptr_t frame, std::size_t stub) {
  return {handlers[stub].get(), move_frame(frame)};
}

void lend_signal_stack(const stack_t& stack) {
  signal_stacks.lent = stack;
  stand_in();
}

bool take_back_signal_stack() {
  SignalStacks& stacks = signal_stacks;
  stack_t current{};
  kernel(SYS_sigaltstack, nullptr, &current);
  const stack_t next = stacks.program.ss_size != 0 ? stacks.program : stack_t{.ss_flags = SS_DISABLE};
  if (current.ss_sp == stacks.lent.ss_sp && kernel(SYS_sigaltstack, &next, nullptr) != 0) return false;
  stacks = {};
  return true;
}

long change_program_signal_stack(const stack_t* wanted, stack_t* previous) {
  const SignalStacks& stacks = signal_stacks;
  if (stacks.lent.ss_size == 0) return kernel(SYS_sigaltstack, wanted, previous);
  const SignalsBlocked blocked;
  stack_t before{};
  kernel(SYS_sigaltstack, nullptr, &before);
  if (before.ss_sp == stacks.lent.ss_sp) {
    before = stacks.program;
    before.ss_flags |= before.ss_size == 0 ? SS_DISABLE : is_on_program_signal_stack() ? SS_ONSTACK : 0;
  }
  if (wanted != nullptr && (before.ss_flags & (SS_ONSTACK | kAutoDisarm)) == SS_ONSTACK) return -EPERM;
  const long result = kernel(SYS_sigaltstack, wanted, previous);  // The kernel checks the pointers and the size.
  if (wanted != nullptr) stand_in();
  if (result == 0 && previous != nullptr) *previous = before;
  return result;
}

sighandler_t stub_for(sighandler_t handler) {
  const link_map* object = loader::object_at(reinterpret_cast<void*>(handler));
  // Go's handler asks the kernel for the signal stack, and aborts unless it is running on that one.
  if (handler == SIG_DFL || handler == SIG_IGN || handler_behind(handler) != handler ||
      (object != nullptr && loader::is_built_by_go(*object)))
    return handler;
  for (std::size_t stub = 0; stub < kHandlerStubs; ++stub) {
    sighandler_t seen = nullptr;
    if (handlers[stub].replace(seen, handler) || seen == handler)
      return reinterpret_cast<sighandler_t>(first_handler_stub() + stub * kHandlerStubSize);
  }
  return handler;  // It runs on our stack, which is roomy.
}

sighandler_t handler_behind(sighandler_t stub) {
  const std::size_t index = (reinterpret_cast<std::uintptr_t>(stub) - first_handler_stub()) / kHandlerStubSize;
  return index < kHandlerStubs ? handlers[index].get() : stub;
}

}  // namespace causal::runtime
