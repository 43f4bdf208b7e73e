// A library is opened from a file that never had a name.
// build: cc $FLAGS -DLIBRARY -shared -fPIC $(dirname $CASE)/plugin.c -o plugin.so && cc $FLAGS $CASE -o app
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
int main(void) {
  const int file = memfd_create("plugin", 0);
  sendfile(file, open("plugin.so", O_RDONLY), NULL, 1 << 20);
  char name[32];
  snprintf(name, sizeof name, "/proc/self/fd/%d", file);
  void* library = dlopen(name, RTLD_NOW);
  close(file);
  ((void (*)(void))dlsym(library, "run"))();
}
