// Short threads, 100,000 of them, leak no mapping, timer or memory.
#include <pthread.h>

#include "hot.h"

static int lines_of(const char* path) {
  FILE* file = fopen(path, "r");
  int lines = 0;
  for (int c; file != NULL && (c = getc(file)) != EOF;) lines += c == '\n';
  if (file != NULL) fclose(file);
  return lines;
}

static void* nothing(void* unused) { return unused; }

static void make_threads(int count) {
  for (pthread_t threads[10]; count > 0; count -= 10) {
    for (int i = 0; i < 10; ++i) EXPECT(pthread_create(&threads[i], NULL, nothing, NULL) == 0);
    for (int i = 0; i < 10; ++i) pthread_join(threads[i], NULL);
  }
}

int main(void) {
  work(1, NULL);
  make_threads(1000);
  const int mappings = lines_of("/proc/self/maps"), timers = lines_of("/proc/self/timers");
  make_threads(100000);
  EXPECT(lines_of("/proc/self/maps") < mappings + 30 && lines_of("/proc/self/timers") <= timers);
}
