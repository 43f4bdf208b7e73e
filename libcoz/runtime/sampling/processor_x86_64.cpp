#ifdef __x86_64__

#include <sys/syscall.h>

#include <cerrno>

#include "runtime/sampling/processor.h"

// Unwinders know a signal frame by exactly these bytes, provided that no frame description covers the byte before.
extern "C" [[gnu::visibility("hidden")]] void causal_restore_signal();
asm(".text\n nop\n .hidden causal_restore_signal\n causal_restore_signal:\n movq $15, %rax\n syscall\n");

extern "C" [[gnu::visibility("hidden")]] void causal_handler_stubs();
static_assert(causal::runtime::kHandlerStubs == 128 && causal::runtime::kHandlerStubSize == 16);
asm(R"(
  .text
  .balign 16
  .hidden causal_handler_stubs
causal_handler_stubs:
  .cfi_startproc
  .set stub, 0
  .rept 128
  endbr64
  mov $stub, %eax
  jmp 1f
  .balign 16
  .set stub, stub + 1
  .endr
1:
  .irp saved, %rdi, %rsi, %rdx
  push \saved
  .cfi_adjust_cfa_offset 8
  .endr
  lea 24(%rsp), %rdi
  mov %eax, %esi
  call causal_enter_handler
  mov %rax, %r11
  mov %rdx, %rcx
  .irp saved, %rdx, %rsi, %rdi
  pop \saved
  .cfi_adjust_cfa_offset -8
  .endr
  add %rcx, %rsi
  add %rcx, %rdx
  add %rcx, %rsp
  xor %eax, %eax
  jmp *%r11
  .cfi_endproc
)");

namespace causal::runtime {

long clone_and_run(unsigned long flags, void* stack_top, void (*body)(void*), void* argument) {
  long result = SYS_clone;
  register void* r12 asm("r12") = argument;
  asm volatile(
      "syscall\n test %%rax, %%rax\n jnz 1f\n"
      "mov %%r12, %%rdi\n call *%%rbx\n xor %%edi, %%edi\n mov %[exit], %%eax\n syscall\n 1:"
      : "+a"(result)
      : "D"(flags), "S"(stack_top), "b"(body), "r"(r12), [exit] "i"(SYS_exit)
      : "rcx", "r11", "memory", "cc");
  return result;
}

Restorer signal_restorer() { return causal_restore_signal; }

void relax() { asm volatile("pause; pause"); }

bool follows_system_call(std::uintptr_t pc) {
  if (pc % 4096 < 2) return false;  // The page before may not be mapped.
  const auto* code = reinterpret_cast<const unsigned char*>(pc);
  return code[-2] == 0x0f && code[-1] == 0x05;
}

SystemCall system_call_before(const ucontext_t& context) {
  return {context.uc_mcontext.gregs[REG_RAX], context.uc_mcontext.gregs[REG_RDI]};
}

// The call's number is lost by now. But no other call that gives EINTR has only small numbers for arguments.
std::optional<int> ring_of_interrupted_wait(const ucontext_t& context) {
  constexpr greg_t kWaits = 1, kRegisteredRing = 16;
  const greg_t* registers = context.uc_mcontext.gregs;
  const auto is_below = [&](int name, unsigned long limit) {
    return static_cast<unsigned long>(registers[name]) < limit;
  };
  const bool is_ring_wait = registers[REG_RAX] == -EINTR && is_below(REG_RDI, 1 << 20) && is_below(REG_RSI, 1 << 16) &&
                            is_below(REG_RDX, 1 << 17) && is_below(REG_R10, 1 << 8) &&
                            (registers[REG_R10] & kWaits) != 0 && follows_system_call(registers[REG_RIP]);
  if (!is_ring_wait) return std::nullopt;
  return (registers[REG_R10] & kRegisteredRing) != 0 ? -1 : static_cast<int>(registers[REG_RDI]);
}

void repeat_ring_wait(ucontext_t& context) {
  context.uc_mcontext.gregs[REG_RAX] = SYS_io_uring_enter;
  context.uc_mcontext.gregs[REG_RIP] -= 2;
}

std::uintptr_t first_handler_stub() { return reinterpret_cast<std::uintptr_t>(&causal_handler_stubs); }

ucontext_t& context_in(std::uintptr_t frame) { return *reinterpret_cast<ucontext_t*>(frame + sizeof(Restorer)); }

std::uintptr_t stack_pointer_of(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

void shift_pointers_in(ucontext_t& context, std::uintptr_t distance) {
  fpregset_t& state = context.uc_mcontext.fpregs;
  if (state != nullptr) state = reinterpret_cast<fpregset_t>(reinterpret_cast<std::uintptr_t>(state) + distance);
}

}  // namespace causal::runtime

#endif
