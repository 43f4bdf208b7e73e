// All the work is done in threads that libc makes for a timer's notifications.
#include <semaphore.h>
#include <signal.h>

#include "hot.h"

static void fire(union sigval done) {
  work(0.05, NULL);
  sem_post(done.sival_ptr);
}

int main(void) {
  sem_t done;
  sem_init(&done, 0, 0);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = fire, .sigev_value.sival_ptr = &done};
  timer_t timer;
  EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  for (int round = 0; round < 20; ++round) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL);
    sem_wait(&done);
  }
}
