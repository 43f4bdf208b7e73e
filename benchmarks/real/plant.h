/* Work that is planted in a real program, and that the harness scales or removes while the program runs.
 * Each macro puts all of its time on the line that names it. `number` is the place's switch on the board. */
#ifndef PLANT_H
#define PLANT_H

#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { kPlantSwitches = 8, kPlantThreads = 64 };

/* The file that PLANT_BOARD names. board.py has the same layout. */
struct plant_board {
  volatile long size[kPlantSwitches];     /* Written by the harness. 0 removes the place. */
  volatile long must_end[8];              /* The harness sets the first word, and the next visit ends the program. */
  volatile long visits[kPlantThreads][8]; /* A cache line for each thread, which counts in the first word. */
};

extern struct plant_board* plant_board;
extern const volatile unsigned long* plant_table; /* 2^25 words, far more than any cache holds. */
extern __thread unsigned long plant_cursor;
void plant_visit(void);

#ifdef __cplusplus
}
#endif

#define PLANT_PROGRESS plant_visit()

/* True while the program is to behave as its authors wrote it, and false while a real change is made. */
#define PLANT_UNCHANGED(number) (plant_board->size[number] != 0)

#define PLANT_REPEAT_(number) for (long n_ = plant_board->size[number]; n_ > 0; --n_)
#define PLANT_NEXT_(x) ((x)*6364136223846793005UL + 1442695040888963407UL)

/* The size is a number of dependent multiplications. */
#define PLANT_LOOP(number)             \
  do {                                 \
    unsigned long x_ = 1;              \
    PLANT_REPEAT_(number) {            \
      x_ = PLANT_NEXT_(x_);            \
      __asm__ volatile("" : "+r"(x_)); \
    }                                  \
  } while (0)

/* The size is a number of loads from random addresses, each of which depends on the one before. */
#define PLANT_MISSES(number) \
  PLANT_REPEAT_(number) plant_cursor = PLANT_NEXT_(plant_cursor + plant_table[plant_cursor >> 39])

/* The size is a number of system calls that do not block. */
#define PLANT_CALLS(number) PLANT_REPEAT_(number) __asm__ volatile("" : : "r"(access("/", F_OK)))

/* The size is a sleep in microseconds, taken at one pass in `every`. */
#define PLANT_WAIT(number, every)                                       \
  do {                                                                  \
    static __thread unsigned long passes_;                              \
    const long size_ = plant_board->size[number];                       \
    if (size_ > 0 && ++passes_ % (every) == 0) usleep((unsigned)size_); \
  } while (0)

#endif
