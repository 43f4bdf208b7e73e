// Takes split locks for a moment. They slow every core, so both their number and their time are bounded.
#include <time.h>

enum { kMostLocks = 30000, kMostNanoseconds = 200000000 };

_Alignas(64) char two_cache_lines[128];

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(void) {
  const long long end = now() + kMostNanoseconds;
  for (int locks = 0; locks < kMostLocks && now() < end; ++locks) {
    __asm__ volatile("lock addq $1, 62(%0)" : : "r"(two_cache_lines) : "memory");
  }
  return 0;
}
