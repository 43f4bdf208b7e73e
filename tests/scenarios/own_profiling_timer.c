// The program runs a SIGPROF timer of its own and gets its own ticks, no more.
#include <signal.h>
#include <sys/time.h>

#include "hot.h"

static volatile int ticks;

static void tick(int signal) { ticks += signal == SIGPROF; }

int main(void) {
  signal(SIGPROF, tick);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
  work(1, NULL);
  EXPECT(ticks > 5 && ticks < 30);
}
