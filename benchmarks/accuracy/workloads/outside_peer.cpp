// The marked line overlaps a request to a process that is not profiled, and takes 2.5 ms to answer.
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "truth.h"

pthread_barrier_t barrier;
int ends[2];

int main(int argc, char** argv) {
  char byte = 0;
  if (argc > 1) {
    while (read(0, &byte, 1) == 1 && usleep(2500) == 0 && write(0, &byte, 1) == 1) {
    }
    return 0;
  }
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  if (fork() == 0) {
    dup2(ends[1], 0);
    char* no_environment[] = {nullptr};
    _exit(execle(argv[0], argv[0], "peer", nullptr, no_environment));
  }
  pthread_barrier_init(&barrier, nullptr, 2);
  truth::forever([] {
    WORK(4000 * truth::remaining);  // TARGET
    pthread_barrier_wait(&barrier);
    truth::progress();
  });
  truth::forever([byte]() mutable {
    if (write(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1) pthread_barrier_wait(&barrier);
  });
  truth::measure();
}
