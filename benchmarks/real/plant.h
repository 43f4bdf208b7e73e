/* Slowdowns that are planted in a real program, and can be removed while it runs.
 * The file that PLANT_FILE names holds a switch for each, and a count of the work done. */
#ifndef PLANT_H
#define PLANT_H

#include <coz.h>

struct plant_board {
  volatile long is_on[8];
  volatile long work_done[64][8]; /* A cache line for each thread. */
};

extern struct plant_board* plant_board;
void plant_count_work(void);

/* About 1.3 ns for each step, all of it on the line that names the macro. */
#define PLANT(number, steps)                                                                       \
  for (unsigned long n_ = (unsigned long)((steps)*plant_board->is_on[number]), x_ = 1; n_; --n_) { \
    x_ = x_ * 6364136223846793005UL + 1;                                                           \
    __asm__ volatile("" : "+r"(x_));                                                               \
  }

#define PLANT_PROGRESS \
  plant_count_work();  \
  COZ_PROGRESS_NAMED("work")

#endif
