// glibc applies setgid() to every thread by the very signal that samples arrive on.
#include <pthread.h>
#include <unistd.h>

#include "hot.h"

static void change(void) { EXPECT(setgid(getgid()) == 0); }

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  work(1, change);
  return pthread_join(thread, NULL);
}
