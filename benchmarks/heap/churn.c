/* churn THREADS ALLOCATIONS LIVE: each thread replaces random blocks among LIVE of its own, from varied stacks. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { kMostThreads = 256, kDepth = 6 };
static size_t allocations, live;

/* Two calls at each level, so that `path` chooses among 2^kDepth stacks. */
__attribute__((noinline)) static char* allocate(size_t size, uint64_t path, int depth) {
  char* block = NULL;
  if (depth == 0) {
    block = malloc(size);
  } else if (path % 2 == 0) {
    block = allocate(size, path / 2, depth - 1);
    __asm__ volatile("# left" : "+r"(block));
  } else {
    block = allocate(size, path / 2, depth - 1);
    __asm__ volatile("# right" : "+r"(block));
  }
  block[depth] = 1;
  return block;
}

static void* work(void* seed) {
  char** blocks = calloc(live, sizeof *blocks);
  uint64_t random = (uintptr_t)seed;
  for (size_t i = 0; i < allocations; ++i) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    char** slot = &blocks[i < live ? i : (random >> 33) % live];
    free(*slot);
    *slot = allocate(16 + (random >> 24) % 112, random >> 58, kDepth);
  }
  for (size_t i = 0; i < live; ++i) free(blocks[i]);
  free(blocks);
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const size_t count = strtoul(argv[1], NULL, 10);
  allocations = strtoul(argv[2], NULL, 10);
  live = strtoul(argv[3], NULL, 10);
  if (count > kMostThreads || live == 0) return 2;
  pthread_t threads[kMostThreads];
  for (size_t i = 0; i < count; ++i) pthread_create(&threads[i], NULL, work, (void*)(i + 1));
  for (size_t i = 0; i < count; ++i) pthread_join(threads[i], NULL);
  return 0;
}
