#include "plant.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct plant_board all_off;
struct plant_board* plant_board = &all_off;

__attribute__((constructor)) static void map_board(void) {
  const char* path = getenv("PLANT_FILE");
  if (path == NULL) return;
  const int file = open(path, O_RDWR);
  plant_board = mmap(NULL, sizeof all_off, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (plant_board == MAP_FAILED) abort();
  close(file);
}

void plant_count_work(void) {
  static int threads;
  static __thread int number;
  if (number == 0) number = 1 + __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % 63;
  plant_board->work_done[number][0] += 1;
}
