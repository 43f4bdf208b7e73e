// A handler jumps out of a blocked read(), as old timeouts do. The thread is still sampled afterwards.
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "hot.h"

static sigjmp_buf escape;

static void jump(int signal) { siglongjmp(escape, signal); }

int main(void) {
  int ends[2];
  char byte;
  EXPECT(pipe(ends) == 0);
  signal(SIGALRM, jump);
  if (sigsetjmp(escape, 1) == 0) {
    ualarm(5000, 0);
    EXPECT(read(ends[0], &byte, 1) == 2);
  }
  work(1, NULL);
}
