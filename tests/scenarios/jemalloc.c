// The allocator takes locks before any constructor has run.
// build: cc $FLAGS $CASE -o app -ljemalloc
#include <pthread.h>

#include "hot.h"

static void allocate(void) {
  void* volatile block = malloc(1 + rand() % 100000);
  free(block);
}

static void* run(void* unused) {
  work(1, allocate);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run, NULL);
  run(NULL);
  return pthread_join(thread, NULL);
}
