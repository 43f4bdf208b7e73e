#ifdef __aarch64__

#include <sys/syscall.h>

#include "sampling/processor.h"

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

}  // namespace causal::runtime

#endif
