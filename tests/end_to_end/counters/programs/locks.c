// locks KIND OFFSET PERCENT MILLISECONDS: spends that share of its CPU time on one kind of access to OFFSET in a
// cache line, in short bursts, and the rest on arithmetic. The offset "forbidden" is a split address that faults.
#include <stdlib.h>
#include <string.h>
#include <time.h>

_Alignas(64) char lines[128];

#define ACCESS(name, code)                                             \
  __attribute__((noinline)) static void name(char* address) {          \
    __asm__ volatile(code : "+D"(address) : : "rax", "rcx", "memory"); \
  }

ACCESS(add, "lock addq $1, (%0)")
ACCESS(xchg, "xchg %%rax, (%0)")
ACCESS(cmpxchg, "mov (%0), %%rax; lock cmpxchg %%rcx, (%0)")
ACCESS(unlocked, "addq $1, (%0)")
ACCESS(joined, "test %0, %0; jz 1f; lock addq $1, (%0); 1:")
ACCESS(overwritten, "xchg %0, (%0)")
// These two only look split from the next instruction.
ACCESS(skipped, "mov $200, %%ecx; test %0, %0; jnz 1f; lock addq $1, (%0); 1: dec %%ecx; jnz 1b")
ACCESS(disguised, "lea -62(%0), %%rax; mov %0, (%%rax); xchg %%rax, (%%rax)")

static const struct {
  const char* name;
  void (*access)(char*);
} kKinds[] = {{"add", add},       {"xchg", xchg},       {"cmpxchg", cmpxchg},     {"unlocked", unlocked},
              {"joined", joined}, {"skipped", skipped}, {"disguised", disguised}, {"overwritten", overwritten}};

static double seconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  size_t kind = 0;
  while (strcmp(kKinds[kind].name, argv[1]) != 0) ++kind;
  char* const address = strcmp(argv[2], "forbidden") == 0 ? (char*)62 : lines + atoi(argv[2]);
  const double share = atof(argv[3]) / 100;
  const double length = atof(argv[argc - 1]) / 1000;
  const int burst = share < 1 ? 4 : 10000;
  // A host that traps split locks stalls us for time that our CPU clock leaves out, so that has its own limit.
  double accessing = 0;
  double stalled = 0;
  for (double start = 0; start < length; start = seconds(CLOCK_THREAD_CPUTIME_ID)) {
    if (share < 1 && (accessing > share * start || stalled > 0.3)) {
      for (volatile int i = 0; i < 20000; ++i) {
      }
      continue;
    }
    const double before = seconds(CLOCK_MONOTONIC);
    for (int i = 0; i < burst; ++i) kKinds[kind].access(address);  // call
    const double taken = seconds(CLOCK_MONOTONIC) - before;
    stalled += taken;
    accessing += taken < 1e-3 ? taken : seconds(CLOCK_THREAD_CPUTIME_ID) - start;
  }
  return 0;
}
