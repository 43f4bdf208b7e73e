// A child prints lines into a pipe, which its parent reads, both through stdio's buffers.
// slice: 300
#include <fcntl.h>
#include <unistd.h>

#include "truth.h"

int main() {
  int ends[2];
  if (pipe(ends) != 0 || fcntl(ends[0], F_SETPIPE_SZ, 8192) < 0) return 1;
  if (fork() == 0) {
    close(ends[0]);
    for (FILE* out = fdopen(ends[1], "w");;) {
      WORK(40 * truth::remaining);  // TARGET
      std::fprintf(out, "%200d\n", 1);
    }
  }
  truth::forever([in = fdopen(ends[0], "r")] {
    char line[256];
    if (std::fgets(line, sizeof line, in) == nullptr) std::abort();
    WORK(23);
    truth::progress();
  });
  truth::measure();
}
