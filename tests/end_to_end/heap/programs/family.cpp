// Allocates once by every route, and frees by every route.
#include <causal_heap.h>
#include <malloc.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

void* volatile kept;
volatile std::size_t too_much = PTRDIFF_MAX;

[[gnu::always_inline]] inline void inlined_helper() {
  kept = malloc(113);  // SITE inlined
}

int main() {
  constexpr std::align_val_t kAligned{256};
  void* aligned = nullptr;
  errno = EDOM;
  void* const plain[] = {
      malloc(101),                                                 // SITE malloc
      calloc(2, 51),                                               // SITE calloc
      realloc(kept = malloc(1), 103),                              // SITE realloc
      reallocarray(nullptr, 4, 26),                                // SITE reallocarray
      posix_memalign(&aligned, 64, 105) == 0 ? aligned : nullptr,  // SITE posix_memalign
      aligned_alloc(64, 128),                                      // SITE aligned_alloc
      memalign(64, 107),                                           // SITE memalign
      valloc(108),                                                 // SITE valloc
      malloc(0),                                                   // SITE empty
  };
  if (errno != EDOM) return 1;
  void* const single = operator new(109);                                // SITE new
  void* const array = operator new[](110);                               // SITE new_array
  void* const quiet = operator new(111, std::nothrow);                   // SITE new_nothrow
  void* const wide = operator new(512, kAligned);                        // SITE new_aligned
  void* const wide_array = operator new[](768, kAligned, std::nothrow);  // SITE new_aligned_array
  std::vector<int> numbers(28);                                          // SITE vector
  kept = numbers.data();
  inlined_helper();

  if ((kept = realloc(plain[0], too_much)) != nullptr || (kept = calloc(too_much, 4)) != nullptr) return 2;
  try {
    kept = operator new(too_much);
    return 3;
  } catch (const std::bad_alloc&) {
    CAUSAL_HEAP_SNAPSHOT("full");
  }

  for (void* block : plain) free(kept = block);
  operator delete(single, 109);
  operator delete[](array);
  operator delete(quiet, std::nothrow);
  operator delete(wide, 512, kAligned);
  operator delete[](wide_array, kAligned);
}
