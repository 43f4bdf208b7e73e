// Two MPI ranks with unequal work meet in a reduction, in which the faster one polls.
// compiler: mpicxx
// start: mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2
#include <mpi.h>

#include "truth.h"

int main() {
  int rank = 0, threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::atomic<bool> is_over{false};
  std::thread judge([&] {
    if (rank == 0) truth::observe();
    is_over = rank == 0;
  });
  for (double shared[2] = {}; shared[0] == 0;) {
    if (rank == 1) {
      WORK(3000 * (1 - shared[1]));  // TARGET
    } else {
      WORK(1700);
    }
    shared[0] = is_over;
    shared[1] = 1 - truth::remaining;
    MPI_Allreduce(MPI_IN_PLACE, shared, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
      WORK(500);
      truth::progress();
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  judge.join();
  MPI_Finalize();
}
