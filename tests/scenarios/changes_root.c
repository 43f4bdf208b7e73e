// The library's path means something only inside the program's new root.
// needs: root
// build: mkdir jail && cc $FLAGS -DLIBRARY -shared -fPIC $(dirname $CASE)/plugin.c -o jail/plugin.so && cc $FLAGS $CASE -o app
#include <dlfcn.h>
#include <unistd.h>
int main(void) {
  if (chroot("jail") != 0 || chdir("/") != 0 || setuid(65534) != 0) return 1;
  ((void (*)(void))dlsym(dlopen("/plugin.so", RTLD_NOW), "run"))();
}
