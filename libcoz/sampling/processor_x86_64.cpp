#ifdef __x86_64__

#include <sys/syscall.h>

#include "sampling/processor.h"

// Unwinders know a signal frame by exactly these bytes, provided that no frame description covers the byte before.
extern "C" [[gnu::visibility("hidden")]] void causal_restore_signal();
asm(".text\n nop\n .hidden causal_restore_signal\n causal_restore_signal:\n movq $15, %rax\n syscall\n");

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

}  // namespace causal::runtime

#endif
