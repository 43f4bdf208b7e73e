// A server and its client, over a socket file. Each request takes 200 us on one line and 100 us on another.
//
//   server serve SOCKET BOARD        a thread for each connection, until it is killed
//   server load SOCKET BOARD RATE    so many requests a second, or with 0 as many as are answered, until it is killed
//
// Both count in the file BOARD. The client ends with status 1 if an answer is lost, or is not its request's.
#include <coz.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { kInFlight = 8, kStallBuckets = 64 };

static volatile struct Board {
  long answers;
  long stalls[kStallBuckets];  // Of the server's work, by their length in quarters of a millisecond.
} * board;

static long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long count_stall(long since) {
  const long now = nanoseconds();
  const long quarters = (now - since) / 250000;
  if (quarters > 0) ++board->stalls[quarters < kStallBuckets ? quarters : kStallBuckets - 1];
  return now;
}

// About `us` microseconds of arithmetic, all of it on the line that names the macro.
#define WORK(us)                                               \
  for (unsigned long n_ = (us)*800UL, x_ = 1; n_ != 0; --n_) { \
    x_ = x_ * 6364136223846793005UL + 1;                       \
    __asm__ volatile("" : "+r"(x_));                           \
  }

__attribute__((noinline)) static void handle_request(void) {
  const long began = nanoseconds();
  WORK(200);  // first
  const long between = count_stall(began);
  WORK(100);  // second
  count_stall(between);
#ifndef UNEDITED
  COZ_PROGRESS_NAMED("request");
#endif
}

static void* answer(void* connection) {
  const int peer = (int)(long)connection;
  for (long request = 0; read(peer, &request, sizeof request) == sizeof request;) {
    handle_request();
    if (send(peer, &request, sizeof request, MSG_NOSIGNAL) != sizeof request) break;
  }
  close(peer);
  return NULL;
}

static int serve(int own, const struct sockaddr_un* address) {
  if (bind(own, (const struct sockaddr*)address, sizeof *address) != 0 || listen(own, 16) != 0) return 1;
  for (long peer = 0; (peer = accept(own, NULL, NULL)) >= 0;) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer, (void*)peer) == 0) pthread_detach(thread);
  }
  return 1;
}

static int load(int own, const struct sockaddr_un* address, long rate) {
  while (connect(own, (const struct sockaddr*)address, sizeof *address) != 0) usleep(10000);
  const long began = nanoseconds();
  for (long sent = 0, answered = 0, said = 0;; ++sent) {
    const long due = rate > 0 ? began + sent * (1000000000L / rate) : 0;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){due / 1000000000, due % 1000000000}, NULL);
    if (write(own, &sent, sizeof sent) != sizeof sent) return 1;
    if (sent < kInFlight) continue;
    if (read(own, &said, sizeof said) != sizeof said || said != answered) return 1;
    board->answers = ++answered;
  }
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const int file = open(argv[3], O_RDWR | O_CREAT, 0666);
  if (ftruncate(file, sizeof *board) != 0) return 1;
  board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path, argv[2], sizeof address.sun_path - 1);
  const int own = socket(AF_UNIX, SOCK_STREAM, 0);
  return argc == 5 ? load(own, &address, strtol(argv[4], NULL, 10)) : serve(own, &address);
}
