#include <cstdint>
#include <new>

static void* volatile kept;
static volatile std::size_t too_much = PTRDIFF_MAX;

extern "C" int run() {
#ifdef SECOND
  kept = new char[202];  // SITE second
#else
  kept = new char[201];  // SITE first
#endif
  try {
    kept = operator new(too_much);
    return 1;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}
