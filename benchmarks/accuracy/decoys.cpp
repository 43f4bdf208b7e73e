// A search problem in which three lines that gain nothing are each hotter than the one that gains most.
#include <pthread.h>

#include "truth.h"

pthread_barrier_t barrier;

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    WORK(420);
    WORK(430);
    WORK(440);
    pthread_barrier_wait(&barrier);
  });
  truth::forever([] {
    WORK(131);
    WORK(133);
    WORK(135);
    WORK(137);
    WORK(139);
    WORK(380 * truth::remaining);  // TARGET
    WORK(141);
    WORK(143);
    WORK(145);
    WORK(147);
    WORK(149);
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::measure();
}
