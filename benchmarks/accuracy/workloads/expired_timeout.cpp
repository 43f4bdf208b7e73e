// The marked line overlaps a wait on a condition variable that always times out.
#include <pthread.h>

#include <condition_variable>

#include "truth.h"

pthread_barrier_t barrier;

int main() {
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    WORK(4200 * truth::remaining);  // TARGET
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([] {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_for(lock, std::chrono::microseconds(2700));
    pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
