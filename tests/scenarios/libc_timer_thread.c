// The process's first extra thread is one of glibc's own, for a timer.
#include <signal.h>

#include "hot.h"

static volatile int fired;

static void fire(union sigval value) { fired = value.sival_int; }

int main(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = fire, .sigev_value.sival_int = 1};
  timer_t timer;
  EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  EXPECT(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL) == 0);
  do work(1, NULL);
  while (!fired);
}
