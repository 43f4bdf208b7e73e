// A library is unloaded, and another takes its place.
// build: cc $FLAGS -DFIRST -shared -fPIC $CASE -o a.so && cc $FLAGS -DLIBRARY -shared -fPIC $(dirname $CASE)/plugin.c -o b.so && cc $FLAGS $CASE -o app
#ifdef FIRST
void run(void) {
  for (volatile int i = 0; i < 5000000;) i = i + 1;
}
#else
#include <dlfcn.h>
static void run_from(const char* name) {
  void* library = dlopen(name, RTLD_NOW);
  ((void (*)(void))dlsym(library, "run"))();
  dlclose(library);
}
int main(void) {
  run_from("./a.so");
  run_from("./b.so");
}
#endif
