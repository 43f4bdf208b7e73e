// The program's signal stack has no room for a sample, and is never written to.
#include <signal.h>
#include <string.h>

#include "hot.h"

static char memory[1 << 16], painted[sizeof memory];

int main(void) {
  memset(memory, 1, sizeof memory);
  memset(painted, 1, sizeof painted);
  const stack_t stack = {.ss_sp = memory + sizeof memory / 2, .ss_size = 8192};
  stack_t seen;
  EXPECT(sigaltstack(&stack, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  EXPECT(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = 100}, NULL) == -1);
  work(1, NULL);
  EXPECT(memcmp(memory, painted, sizeof memory) == 0);
  EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0);
  EXPECT(seen.ss_sp == stack.ss_sp && seen.ss_size == stack.ss_size && seen.ss_flags == 0);
  work(0.2, NULL);
  EXPECT(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  puts("done");
}
