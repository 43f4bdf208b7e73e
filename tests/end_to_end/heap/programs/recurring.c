/* Allocates through four paths, over and over. Two have frames of the same sizes. The other two reach the same depth
 * by alloca, which leaves the frames of the earlier path lying unchanged in its space. */
#include <alloca.h>
#include <stdint.h>
#include <stdlib.h>

#define CALLED __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")

static void* volatile kept;
static uintptr_t floor_of_stack;

CALLED void leaf(size_t size) {
  kept = malloc(size);
  NO_TAIL_CALL;
}

CALLED void padded(size_t size) {
  kept = alloca((uintptr_t)__builtin_frame_address(0) - floor_of_stack);
  leaf(size);
  NO_TAIL_CALL;
}

CALLED void left(size_t size) {
  leaf(size);
  __asm__ volatile("nop");
}

CALLED void right(size_t size) {
  size > 2 ? padded(size) : leaf(size);
  NO_TAIL_CALL;
}

CALLED void further(size_t size) {
  kept = alloca((size - 3) * 1024 + 1);
  size > 3 ? right(size) : padded(size);
  NO_TAIL_CALL;
}

int main(void) {
  floor_of_stack = (uintptr_t)__builtin_frame_address(0) - 4096;
  for (int i = 0; i < 10000; ++i) {
    left(1);
    right(2);
    for (volatile size_t size = 3; size <= 4; ++size) further(size);
  }
  return 0;
}
