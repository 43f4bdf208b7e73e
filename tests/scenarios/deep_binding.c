// A library that is opened with RTLD_DEEPBIND makes the thread that works, through a slot that is read-only by then.
// build: cc $FLAGS -DLIBRARY -shared -fPIC -Wl,-z,now,-z,relro $CASE -o plugin.so && cc $FLAGS $CASE -o app
#ifdef LIBRARY
#include <pthread.h>

#include "hot.h"
void run(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  pthread_join(thread, NULL);
}
#else
#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_LAZY | RTLD_DEEPBIND), "run"))(); }
#endif
