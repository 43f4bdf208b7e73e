// Rounds of 200 milliseconds.
#include <pthread.h>

#include "truth.h"

pthread_barrier_t barrier;

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    WORK(170000 * truth::remaining);  // TARGET
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([] {
    WORK(95000);
    pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
