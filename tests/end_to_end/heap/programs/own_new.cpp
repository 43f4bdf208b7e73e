// A plug-in whose own operator new counts its calls.
#include <cstdlib>

static volatile int calls;
static void* volatile kept;

[[gnu::noipa]] void* operator new(std::size_t size) {
  calls = calls + 1;
  return std::malloc(size);
}

extern "C" int run() {
  kept = operator new(203);  // SITE own
  return calls == 1 ? 0 : 1;
}
