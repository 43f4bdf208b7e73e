// While threads come and go, open() always gives the lowest number, and errno is left alone.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "hot.h"

static volatile int is_over;

static void* work_briefly(void* unused) {
  errno = EDOM;
  work(0.03, NULL);
  EXPECT(errno == EDOM);
  return unused;
}

static void* make_threads(void* unused) {
  for (int i = 0; i < 40; ++i) {
    pthread_t thread;
    pthread_create(&thread, NULL, work_briefly, NULL);
    pthread_join(thread, NULL);
  }
  is_over = 1;
  return unused;
}

int main(void) {
  pthread_t thread;
  const int lowest = open("/dev/null", O_RDONLY);
  printf("%d\n", lowest);
  pthread_create(&thread, NULL, make_threads, NULL);
  while (!is_over) {
    for (int i = 0; i < 50; ++i) EXPECT(close(lowest) == 0 && open("/dev/null", O_RDONLY) == lowest);
    work(0.001, NULL);
  }
  return pthread_join(thread, NULL);
}
