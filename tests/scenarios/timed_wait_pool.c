// A hundred idle workers time out on a condition variable, and so wake holding the mutex that they share.
#include <errno.h>
#include <pthread.h>

#include "hot.h"

enum { kWorkers = 100 };
static pthread_mutex_t lock;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static int jobs, stop;

static void* wait_for_jobs(void* unused) {
  pthread_mutex_lock(&lock);
  while (!stop) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    if ((until.tv_nsec += 5000000) >= 1000000000) until.tv_nsec -= 1000000000, ++until.tv_sec;
    const int result = pthread_cond_timedwait(&ready, &lock, &until);
    EXPECT(result == 0 || result == ETIMEDOUT);
    EXPECT(pthread_mutex_lock(&lock) == EDEADLK);
    jobs = 0;
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

static void post(void) {
  pthread_mutex_lock(&lock);
  ++jobs;
  pthread_cond_signal(&ready);
  pthread_mutex_unlock(&lock);
}

int main(void) {
  pthread_mutexattr_t checked;
  pthread_mutexattr_init(&checked);
  pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&lock, &checked);
  pthread_t workers[kWorkers];
  for (int i = 0; i < kWorkers; ++i) pthread_create(&workers[i], NULL, wait_for_jobs, NULL);
  work(2, post);
  pthread_mutex_lock(&lock);
  stop = 1;
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < kWorkers; ++i) pthread_join(workers[i], NULL);
  puts("done");
}
