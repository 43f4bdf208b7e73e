// The only working thread is made by libc's own pthread_create, past every wrapper.
#include <dlfcn.h>
#include <pthread.h>

#include "hot.h"

static void* work_long(void* unused) {
  work(3, NULL);
  return unused;
}

int main(void) {
  int (*create)(pthread_t*, void*, void* (*)(void*), void*) = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
  pthread_t thread;
  EXPECT(create(&thread, NULL, work_long, NULL) == 0 && pthread_join(thread, NULL) == 0);
  puts("done");
}
