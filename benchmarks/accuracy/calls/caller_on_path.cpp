// Two threads call one helper. This call has fewer of its samples, and gains until the other thread is the slower.
#include <pthread.h>

#include "truth.h"

pthread_barrier_t barrier;

[[gnu::noinline]] void compress(double us) { WORK(us); }

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    compress(1200 * truth::remaining);  // TARGET
    WORK(1700);
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([] {
    compress(2000);
    pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
