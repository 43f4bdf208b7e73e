// The marked line writes to a file and waits for the disk. The first call of a round takes longest, so the line is
// made faster by leaving it out of some rounds, and not by making fewer calls in each.
#include <fcntl.h>
#include <unistd.h>

#include "truth.h"

char block[4096];

int main() {
  const int file = open(".", O_TMPFILE | O_WRONLY, 0600);
  truth::forever([file, due = 0.0]() mutable {
    const int calls = (due += truth::remaining) >= 1 ? (due -= 1, 10) : 0;
    // clang-format off
    for (int i = calls; i > 0 && pwrite(file, block, sizeof block, 0) > 0; --i) fdatasync(file);  // TARGET
    // clang-format on
    WORK(1500);
    truth::progress();
  });
  truth::measure();
}
