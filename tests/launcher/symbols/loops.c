// Loops for spin_loops_test.cpp: each waits_* has one that only waits, and no works_* has.
#ifdef __aarch64__
#define PAUSE __asm__ volatile("yield" ::: "memory")
#else
#define PAUSE __builtin_ia32_pause()
#endif
#define LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)

struct node {
  struct node* next;
  volatile int ready;
};

volatile long flag, counter;
volatile int stop;
int lock;
void callee(void);

void waits_for_a_goal(long goal) {
  while (flag < goal) {
  }
}
void waits_on_an_atomic(long* turn, long goal) {
  while (LOAD(turn) != goal) {
  }
}
void waits_through_a_pointer(struct node* volatile* node) {
  while (!(*node)->ready) {
  }
}
// Unoptimised, Clang gives this the three branches and the gaps of works_by_merging, so it is a known miss.
#if defined(__OPTIMIZE__) || !defined(__clang__)
void waits_for_either(void) {
  while (!flag && !stop) {
  }
}
#endif
void waits_with_a_pause(void) {
  while (!flag) PAUSE;
}
int waits_a_limited_time(int* word, int old, unsigned long limit) {
  for (unsigned long i = 0; i < limit; i++) {
    if (LOAD(word) != old) return 0;
    PAUSE;
  }
  return 1;
}
void waits_by_backing_off(int delay) {
  while (delay-- > 0) PAUSE;
}
void waits_to_test_and_set(void) {
  while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
    while (LOAD(&lock)) {
    }
  }
}
#ifdef __x86_64__
void waits_by_exchanging(void) {
  while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
  }
}
void waits_by_comparing_and_swapping(void) {
  while (!__sync_bool_compare_and_swap(&lock, 0, 1)) {
  }
}
void waits_in_a_large_loop(void) {
  while (!flag) {
    callee();
    PAUSE;
  }
}
#endif

long works_in_registers(long x) {
  while (!stop) x = x * 3 + 1;
  return x;
}
long works_by_counting(long n) {
  while (!stop) n++;
  return n;
}
void works_on_a_volatile_global(long n) {
  for (counter = 0; counter < n; counter++) {
  }
}
void works_on_a_volatile_local(long n) {
  for (volatile long i = 0; i < n; i++) {
  }
}
void works_on_nothing(long n) {
  for (long i = 0; i < n; i++) __asm__ volatile("");
}
const volatile char* works_by_scanning(const volatile char* text) {
  while (*text) text++;
  return text;
}
struct node* works_by_chasing(struct node* node) {
  while (!node->ready) node = node->next;
  return node;
}
int works_by_following_indexes(const int* next, int i) {
  while (next[i] != i) i = next[i];
  return i;
}
void works_by_retrying(long* total) {
  long old;
  do old = LOAD(total);
  while (!__sync_bool_compare_and_swap(total, old, old + 7));
}
void works_by_adding(long* total) {
  while (!stop) __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
}
void works_by_storing(long* place) {
  while (!stop) __atomic_store_n(place, 1, __ATOMIC_SEQ_CST);
}
void works_by_reading(void) {
  while (!stop) (void)counter;
}
void works_by_copying(void) {
  volatile long copy;
  while (!stop) copy = counter;
}
void works_by_calling(void) {
  while (!stop) callee();
}
int works_by_merging(const volatile int* a, const volatile int* b, int n) {
  int i = 0, j = 0;
  while (i < n) {
    if (a[i] <= b[j])
      i++;
    else if (a[i] > b[j])
      j++;
  }
  return j;
}
long works_between_pauses(long x, long y) {
  while (!stop) {
    x += y >> 3;
    y ^= x;
    PAUSE;
  }
  return x;
}

// Only the first inner loop waits.
void alternates(long n) {
  for (;;) {
    while (!flag) PAUSE;
    for (long i = 0; i < n; i++) __asm__ volatile("nop; nop; nop; nop");
  }
}
