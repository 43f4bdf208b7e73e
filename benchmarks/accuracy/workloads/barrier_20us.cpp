// Rounds of 20 microseconds, where waking a thread costs as much as its work.
#include <pthread.h>

#include "truth.h"

pthread_barrier_t barrier;

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    WORK(20 * truth::remaining);  // TARGET
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([] {
    WORK(11);
    pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
