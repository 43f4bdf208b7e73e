// All the work is in a library that is loaded late.
// build: cc $FLAGS -DLIBRARY -shared -fPIC $CASE -o plugin.so && cc $FLAGS $CASE -o app
#ifdef LIBRARY
#include "hot.h"
void run(void) { work(1, NULL); }
#else
#include <dlfcn.h>
#include <unistd.h>
int main(void) {
  usleep(50000);
  ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))();
}
#endif
