// The work is done on a fibre whose stack has no room for a signal frame.
// build: cc $FLAGS -Wl,-z,now $CASE -o app
#include <sys/mman.h>
#include <ucontext.h>

#include "hot.h"

enum { kPage = 4096 };
static ucontext_t home, fibre;
static int is_over;

static void yield(void) { swapcontext(&fibre, &home); }

static void run(void) {
  work(1, yield);
  is_over = 1;
}

int main(void) {
  char* memory = mmap(NULL, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(mprotect(memory, kPage, PROT_NONE) == 0 && getcontext(&fibre) == 0);
  work(0.001, NULL);  // The first use of a macro calls dlsym, which needs a real stack.
  fibre.uc_stack = (stack_t){.ss_sp = memory + kPage, .ss_size = kPage * 3 / 4};
  fibre.uc_link = &home;
  makecontext(&fibre, run, 0);
  while (!is_over) swapcontext(&home, &fibre);
}
