// The marked line writes to a file and waits for the disk.
#include <fcntl.h>
#include <unistd.h>

#include "truth.h"

char block[4096];

int main() {
  const int file = open(".", O_TMPFILE | O_WRONLY, 0600);
  truth::forever([file] {
    // clang-format off
    for (int i = static_cast<int>(10.5 * truth::remaining); i > 0 && pwrite(file, block, sizeof block, 0) > 0; --i) fdatasync(file);  // TARGET
    // clang-format on
    WORK(1500);
    truth::progress();
  });
  truth::measure();
}
