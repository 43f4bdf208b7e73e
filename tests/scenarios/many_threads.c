// 10,000 threads under a limit of 1,024 descriptors; the program can still open files.
// under: prlimit --nofile=1024:1024
#include <fcntl.h>
#include <pthread.h>

#include "hot.h"

#ifndef THREADS
#define THREADS 10000
#endif

enum { kThreads = THREADS };
static pthread_barrier_t gate;

static void* park(void* unused) {
  pthread_barrier_wait(&gate);
  pthread_barrier_wait(&gate);
  return unused;
}

int main(void) {
  static pthread_t threads[kThreads];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 65536);
  pthread_barrier_init(&gate, NULL, kThreads + 1);
  for (int i = 0; i < kThreads; ++i) EXPECT(pthread_create(&threads[i], &small, park, NULL) == 0);
  pthread_barrier_wait(&gate);
  for (int i = 0; i < 500; ++i) EXPECT(open("/dev/null", O_RDONLY) >= 0);
  work(1, NULL);
  pthread_barrier_wait(&gate);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
}
