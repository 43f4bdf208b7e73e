// An unbalanced OpenMP region every 300 us: many of libgomp's inline waits pass between two samples.
// flags: -fopenmp
#include <omp.h>

#include "truth.h"

int main() {
  truth::forever([] {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
      WORK(200 * truth::remaining);  // TARGET
    } else {
      WORK(110);
    }
    WORK(40);
    truth::progress();
  });
  truth::measure();
}
