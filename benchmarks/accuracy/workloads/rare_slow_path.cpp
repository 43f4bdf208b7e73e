// One round in fifty takes a slow path, which is the marked line, while the other thread waits.
#include <pthread.h>

#include "truth.h"

pthread_barrier_t barrier;

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([round = 0]() mutable {
    WORK(50);
    if (++round % 50 == 0) {
      WORK(3500 * truth::remaining);  // TARGET
    }
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([] {
    WORK(80);
    pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
