#include "plant.h"

#include <coz.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static struct plant_board all_removed; /* For runs with no harness, such as those of a build. */
struct plant_board* plant_board = &all_removed;
const volatile unsigned long* plant_table;
__thread unsigned long plant_cursor;

static void* map_or_end(size_t bytes, int flags, int file) {
  void* const memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  if (memory != MAP_FAILED) return memory;
  perror("plant: cannot map the board or the table");
  exit(1);
}

__attribute__((constructor)) static void map_board(void) {
  const char* path = getenv("PLANT_BOARD");
  if (path == NULL) return;
  const int file = open(path, O_RDWR);
  plant_board = map_or_end(sizeof all_removed, MAP_SHARED, file);
  close(file);
  /* Pages that were never written would all be the kernel's one page of zeros, which stays in the cache. */
  plant_table = map_or_end(sizeof(long) << 25, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
}

void plant_visit(void) {
  static int threads;
  static __thread int number;
  if (number == 0) {
    number = 1 + __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % (kPlantThreads - 1);
    plant_cursor += (unsigned long)number; /* Or one thread would find in the cache what another had just loaded. */
  }
  plant_board->visits[number][0] += 1;
  COZ_PROGRESS_NAMED("work");
  /* One thread alone ends the program, so that a profiler can finish its file. Coz cannot if a signal ends it. */
  if (plant_board->must_end[0] && __atomic_exchange_n(&plant_board->must_end[0], 0, __ATOMIC_RELAXED)) _exit(0);
}
