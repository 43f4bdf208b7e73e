// A library's file is deleted as soon as it is open, as Java and Python do with those that they unpack.
// build: cc $FLAGS -DLIBRARY -shared -fPIC $(dirname $CASE)/plugin.c -o plugin.so && cc $FLAGS $CASE -o app
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  if (system("cp plugin.so unpacked.so") != 0) return 1;
  void* library = dlopen("./unpacked.so", RTLD_NOW);
  if (unlink("unpacked.so") != 0 || chdir("/") != 0) return 1;
  ((void (*)(void))dlsym(library, "run"))();
}
