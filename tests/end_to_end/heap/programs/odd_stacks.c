/* Allocates on a fibre, in a signal handler, and beneath its own functions, which may have no unwind tables. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

void* volatile kept;

static void allocate(size_t size) { kept = malloc(size); }
static void on_fibre(void) { allocate(301); }
static void on_signal(int signal) { allocate(signal == SIGUSR1 ? 302 : 0); }
static void ordinary(void) { allocate(303); }

#if defined(__x86_64__)
/* Its frame is found through rbx, as that of the loader's lazy resolver is. */
void beneath_rbx_frame(void (*function)(size_t), size_t size);
__asm__(
    ".text; .type beneath_rbx_frame, @function; beneath_rbx_frame: .cfi_startproc\n"
    "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16; mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
    "sub $64, %rsp; mov %rdi, %rax; mov %rsi, %rdi; call *%rax\n"
    "mov %rbx, %rsp; pop %rbx; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc\n"
    ".size beneath_rbx_frame, . - beneath_rbx_frame");
#else
#define beneath_rbx_frame(function, size) function(size)
#endif

int main(void) {
  static char stack[65536];
  ucontext_t home, fibre;
  getcontext(&fibre);
  fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fibre.uc_link = &home;
  makecontext(&fibre, on_fibre, 0);
  swapcontext(&home, &fibre);
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  ordinary();
  beneath_rbx_frame(allocate, 304);
  printf("%d\n", dup(0));
  return 0;
}
