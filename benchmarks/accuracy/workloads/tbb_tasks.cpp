// Two unequal TBB tasks, then a serial part. TBB's workers spin, yield and then sleep on a futex.
// flags: -ltbb
#include <tbb/parallel_invoke.h>

#include "truth.h"

int main() {
  truth::forever([] {
    tbb::parallel_invoke([] { WORK(2600); },
                         [] {
                           WORK(4700 * truth::remaining);  // TARGET
                         });
    WORK(1200);
    truth::progress();
  });
  truth::measure();
}
