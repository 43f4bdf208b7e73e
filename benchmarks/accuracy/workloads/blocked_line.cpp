// The marked line is itself a wait: it uses no CPU.
#include <unistd.h>

#include "truth.h"

int main() {
  truth::forever([] {
    usleep(static_cast<useconds_t>(3000 * truth::remaining));  // TARGET
    WORK(1700);
    truth::progress();
  });
  truth::measure();
}
