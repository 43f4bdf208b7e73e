// Runs the main function of ./plugin.so, which binds to its own dependencies first.
#define _GNU_SOURCE
#include <dlfcn.h>

int main(int argc, char** argv) {
  void* plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  return plugin ? ((int (*)(int, char**))dlsym(plugin, "main"))(argc, argv) : 1;
}
