#include "runtime/hooks/next.h"

#include <dlfcn.h>

#include <cerrno>

#include "loader/dynamic_section.h"

extern "C" [[gnu::visibility("hidden")]] causal::runtime::Next __start_causal_next[], __stop_causal_next[];

namespace causal::runtime {
namespace {

// Before glibc 2.36, dlsym() gives a function's first version. These have a later one that behaves otherwise.
struct Replaced {
  const char* name;
  const char* version;
};
constexpr const char* kFirstVersion = "GLIBC_2.2.5";  // On x86-64. arm64 began with the later ones.
constexpr Replaced kReplaced[] = {
    {"pthread_cond_wait", "GLIBC_2.3.2"},   {"pthread_cond_timedwait", "GLIBC_2.3.2"},
    {"pthread_cond_signal", "GLIBC_2.3.2"}, {"pthread_cond_broadcast", "GLIBC_2.3.2"},
    {"timer_create", "GLIBC_2.3.3"},        {"posix_spawn", "GLIBC_2.15"},
    {"posix_spawnp", "GLIBC_2.15"},
};

// Another library's wrapper has no versions, and is kept.
void* current_version(const char* name, void* found) {
  for (const Replaced& replaced : kReplaced) {
    if (loader::is_same_name(name, replaced.name) && found == dlvsym(RTLD_NEXT, name, kFirstVersion))
      return dlvsym(RTLD_NEXT, name, replaced.version);
  }
  return found;
}

[[gnu::constructor]] void find_all() {
  for (Next* next = __start_causal_next; next != __stop_causal_next; ++next) next->as<void()>();
}

}  // namespace

void* Next::find() {
  const int saved_errno = errno;
  void* found = current_version(name, dlsym(RTLD_NEXT, name));
  address.set(found);
  errno = saved_errno;
  return found;
}

}  // namespace causal::runtime
