// Finds the definitions of the program's own MPI library. This library links none, and so serves every kind.
#pragma once

#include <dlfcn.h>

namespace causal::mpi {

// A library that was opened for one module alone, as for Python's, is found through that module's code at `caller`.
inline void* find_symbol(void* usual_scope, const char* name, const void* caller) {
  if (void* found = dlsym(usual_scope, name)) return found;
  Dl_info module{};
  void* handle = dladdr(caller, &module) != 0 ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

}  // namespace causal::mpi
