/* A C program that loads, runs and unloads each of its arguments. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* plugin = dlopen(argv[i], RTLD_NOW);
    if (plugin == NULL || ((int (*)(void))dlsym(plugin, "run"))() != 0) return 1;
    dlclose(plugin);
  }
  return 0;
}
