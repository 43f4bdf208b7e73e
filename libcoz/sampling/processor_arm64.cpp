#ifdef __aarch64__

#include <sys/syscall.h>

#include "sampling/processor.h"

namespace causal::runtime {

long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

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
