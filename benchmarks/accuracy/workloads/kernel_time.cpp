// The marked line spends its time inside a system call.
#include <fcntl.h>
#include <unistd.h>

#include "truth.h"

char buffer[4096];

int main() {
  const int random = open("/dev/urandom", O_RDONLY);
  truth::forever([random] {
    // clang-format off
    for (int i = static_cast<int>(60 * truth::remaining); i > 0; --i) asm volatile("" ::"r"(read(random, buffer, sizeof buffer)));  // TARGET
    // clang-format on
    WORK(430);
    truth::progress();
  });
  truth::measure();
}
