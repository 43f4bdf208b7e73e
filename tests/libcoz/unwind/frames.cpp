#include "frames.h"

#include <alloca.h>

#include <cstdlib>

namespace causal::testing {
namespace {

void keep(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

}  // namespace

[[gnu::noinline]] void beneath_recursion(Visit visit, int depth) {
  depth == 0 ? visit() : beneath_recursion(visit, depth - 1);
  keep(&depth);
}

void beneath_large_frame(Visit visit) {
  char large[200'000];
  keep(large);
  visit();
}

void beneath_alloca(Visit visit, int size) {
  keep(alloca(size));
  beneath_recursion(visit, 2);
}

void beneath_realigned_frame(Visit visit, int size) {
  alignas(128) char aligned[128];
  keep(aligned);
  keep(alloca(size));
  beneath_alloca(visit, size);
}

void beneath_libc(Visit visit) {
  Visit pair[] = {visit, visit};
  std::qsort(pair, 2, sizeof visit, [](const void* first, const void*) {
    (*static_cast<const Visit*>(first))();
    return 0;
  });
}

}  // namespace causal::testing
