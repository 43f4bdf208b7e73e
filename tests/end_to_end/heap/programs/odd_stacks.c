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
  printf("%d\n", dup(0));
  return 0;
}
