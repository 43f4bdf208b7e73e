// The program handles its own faults, on an alternate stack as small as Rust's.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hot.h"

static char* page;

static void unprotect(int signal) {
  if (signal == SIGSEGV) mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void touch(void) {
  mprotect(page, 4096, PROT_NONE);
  *(volatile char*)page = 1;
}

int main(void) {
  const size_t size = (sysconf(_SC_MINSIGSTKSZ) + 8191) / 4096 * 4096;
  page = mmap(NULL, 8192 + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  stack_t stack = {.ss_sp = page + 8192, .ss_size = size};
  EXPECT(mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE) == 0 && sigaltstack(&stack, NULL) == 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unprotect, .sa_flags = SA_ONSTACK}, NULL);
  work(1, touch);
  puts("done");
}
