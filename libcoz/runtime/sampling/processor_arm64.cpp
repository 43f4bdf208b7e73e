#ifdef __aarch64__

#include <sys/syscall.h>

#include "runtime/sampling/processor.h"

extern "C" [[gnu::visibility("hidden")]] void causal_handler_stubs();
static_assert(causal::runtime::kHandlerStubs == 128 && causal::runtime::kHandlerStubSize == 16);
// `hint 34` lets an indirect branch land where branch targets are checked.
asm(R"(
  .text
  .balign 16
  .hidden causal_handler_stubs
causal_handler_stubs:
  .cfi_startproc
  .set stub, 0
  .rept 128
  hint 34
  mov x9, stub
  b 1f
  .balign 16
  .set stub, stub + 1
  .endr
1:
  stp x0, x1, [sp, -32]!
  .cfi_def_cfa_offset 32
  stp x2, x30, [sp, 16]
  .cfi_offset x30, -8
  add x0, sp, 32
  mov x1, x9
  bl causal_enter_handler
  mov x16, x0
  mov x9, x1
  ldp x2, x30, [sp, 16]
  .cfi_restore x30
  ldp x0, x1, [sp], 32
  .cfi_def_cfa_offset 0
  add x1, x1, x9
  add x2, x2, x9
  add x29, x29, x9
  add sp, sp, x9
  br x16
  .cfi_endproc
)");

namespace causal::runtime {

long clone_and_run(unsigned long flags, void* stack_top, void (*body)(void*), void* argument) {
  register long x8 asm("x8") = SYS_clone;
  register long x0 asm("x0") = static_cast<long>(flags);
  register void* x1 asm("x1") = stack_top;
  register void (*x9)(void*) asm("x9") = body;
  register void* x10 asm("x10") = argument;
  asm volatile("svc 0\n cbnz x0, 1f\n mov x0, x10\n blr x9\n mov x0, 0\n mov x8, %[exit]\n svc 0\n 1:"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x9), "r"(x10), [exit] "i"(SYS_exit)
               : "memory");
  return x0;
}

Restorer signal_restorer() { return nullptr; }

void relax() { asm volatile("yield"); }

bool follows_system_call(std::uintptr_t pc) {
  constexpr std::uint32_t kSvc = 0xd4000001;
  return pc % 4096 >= 4 && reinterpret_cast<const std::uint32_t*>(pc)[-1] == kSvc;
}

SystemCall system_call_before(const ucontext_t& context) {
  return {static_cast<long>(context.uc_mcontext.regs[0]), -1};
}

// The result has replaced the descriptor, so the call cannot be repeated.
std::optional<int> ring_of_interrupted_wait(const ucontext_t&) { return std::nullopt; }
void repeat_ring_wait(ucontext_t&) {}

std::uintptr_t first_handler_stub() { return reinterpret_cast<std::uintptr_t>(&causal_handler_stubs); }

ucontext_t& context_in(std::uintptr_t frame) { return *reinterpret_cast<ucontext_t*>(frame + sizeof(siginfo_t)); }

std::uintptr_t stack_pointer_of(const ucontext_t& context) { return context.uc_mcontext.sp; }

// Large vector registers do not fit in the context. One of its records then points to the rest.
void shift_pointers_in(ucontext_t& context, std::uintptr_t distance) {
  for (unsigned char* at = context.uc_mcontext.__reserved; reinterpret_cast<_aarch64_ctx*>(at)->size != 0;) {
    auto& record = *reinterpret_cast<extra_context*>(at);
    if (record.head.magic == EXTRA_MAGIC) record.datap += distance;
    at += record.head.size;
  }
}

}  // namespace causal::runtime

#endif
