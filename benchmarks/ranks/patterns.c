// Three ways in which ranks work together. Each has one marked line that can really be made faster.
// Usage: patterns halo|allreduce|workers BOARD. The file BOARD is shared with the harness, and may be /dev/zero.
#define _GNU_SOURCE
#include <coz.h>
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct Board {
  long speedup;   // Of the marked line, in percent.
  long must_end;  // Set by the harness, as is the speedup.
  long steps;
};

static volatile struct Board* board;

// About `us` microseconds of arithmetic, all of it on the line that names the macro.
#define WORK(us)                                               \
  for (unsigned long n_ = (us)*800UL, x_ = 1; n_ != 0; --n_) { \
    x_ = x_ * 6364136223846793005UL + 1;                       \
    __asm__ volatile("" : "+r"(x_));                           \
  }

static long marked(long us) { return us * (100 - board->speedup) / 100; }

static void end_step(void) {
  __atomic_add_fetch(&board->steps, 1, __ATOMIC_RELAXED);
  COZ_PROGRESS_NAMED("step");
}

// Each rank trades borders with its neighbours in a ring. The last rank has more to do.
static void halo(int rank, int ranks) {
  for (int steps_left = -1; steps_left != 0;) {
    if (rank == ranks - 1) {
      WORK(marked(5000));  // halo
    } else {
      WORK(3000);
    }
    // The word to end takes a step to reach each further rank.
    int sent = rank == 0 && steps_left < 0 && board->must_end ? ranks + 1 : steps_left;
    int received = -1;
    MPI_Sendrecv(&sent, 1, MPI_INT, (rank + 1) % ranks, 0, &received, 1, MPI_INT, (rank + ranks - 1) % ranks, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    steps_left = sent > received ? sent : received;
    if (steps_left > 0) --steps_left;
    if (rank == 0) end_step();
  }
}

// Every rank does the same, and they meet twice in each step.
static void allreduce(int rank) {
  for (long must_end = 0; must_end == 0;) {
    WORK(marked(2000));  // allreduce
    MPI_Barrier(MPI_COMM_WORLD);
    WORK(1500);
    must_end = board->must_end;
    MPI_Allreduce(MPI_IN_PLACE, &must_end, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) end_step();
  }
}

// Test hosts share a few processors, so each rank that computes keeps to one of its own.
static void take_processor(int number) {
  cpu_set_t own;
  CPU_ZERO(&own);
  CPU_SET(number % sysconf(_SC_NPROCESSORS_ONLN), &own);
  sched_setaffinity(0, sizeof own, &own);
}

// The first rank hands out tasks, and sleeps between its looks for requests. Each worker counts its own tasks.
static void workers(int rank, int ranks) {
  long must_end = 0;
  // On a host of its own, the first rank would not wait for a worker's time slice to end.
  if (rank == 0) sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
  for (int working = ranks - 1; rank == 0 && working > 0; working -= (int)must_end) {
    MPI_Status asked;
    for (int is_there = 0; MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &is_there, &asked), !is_there;)
      usleep(250);
    MPI_Recv(NULL, 0, MPI_INT, asked.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    WORK(200);
    must_end = board->must_end;
    MPI_Send(&must_end, 1, MPI_LONG, asked.MPI_SOURCE, 0, MPI_COMM_WORLD);
  }
  if (rank != 0) take_processor(rank);
  while (rank != 0 && must_end == 0) {
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Recv(&must_end, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    WORK(marked(3000));  // workers
    WORK(1500);
    end_step();
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, argc == 3 ? open(argv[2], O_RDWR) : -1, 0);
  if (board == MAP_FAILED) MPI_Abort(MPI_COMM_WORLD, 2);
  if (strcmp(argv[1], "halo") == 0) halo(rank, ranks);
  if (strcmp(argv[1], "allreduce") == 0) allreduce(rank);
  if (strcmp(argv[1], "workers") == 0) workers(rank, ranks);
  return MPI_Finalize();
}
