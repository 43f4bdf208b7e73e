// Two threads contend for a pthread spin lock; the marked line runs while it is held.
#include <pthread.h>

#include "truth.h"

pthread_spinlock_t lock;

int main() {
  pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
  for (int i = 0; i < 2; ++i) {
    truth::forever([] {
      WORK(60);
      pthread_spin_lock(&lock);
      WORK(110 * truth::remaining);  // TARGET
      pthread_spin_unlock(&lock);
      truth::progress();
    });
  }
  truth::measure();
}
