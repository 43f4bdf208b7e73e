#include "runtime/hooks/next.h"

#include <dlfcn.h>

#include <cerrno>

extern "C" [[gnu::visibility("hidden")]] causal::runtime::Next __start_causal_next[], __stop_causal_next[];

// Before 2.36, dlsym() gives the oldest version of a symbol, whose condition variables have another layout.
static_assert(__GLIBC_PREREQ(2, 36), "the runtime needs glibc 2.36 or later");

namespace causal::runtime {
namespace {

[[gnu::constructor]] void find_all() {
  for (Next* next = __start_causal_next; next != __stop_causal_next; ++next) next->as<void()>();
}

}  // namespace

void* Next::find() {
  const int saved_errno = errno;
  void* found = dlsym(RTLD_NEXT, name);
  address.set(found);
  errno = saved_errno;
  return found;
}

}  // namespace causal::runtime
