// Every thread blocks every signal, and one takes them with sigwait. It gets its own signals and no others.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "hot.h"

static sigset_t all;
static const int kSent[] = {SIGURG, SIGPROF, SIGIO, SIGWINCH, SIGUSR1};

static void* take(void* unused) {
  for (int i = 0, signal = 0; i < 5; ++i) {
    kill(getpid(), kSent[i]);
    EXPECT(sigwait(&all, &signal) == 0 && signal == kSent[i]);
  }
  const struct timespec moment = {0, 200000000};
  EXPECT(sigtimedwait(&all, NULL, &moment) == -1);
  return unused;
}

int main(void) {
  pthread_t thread;
  sigset_t pending;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  pthread_create(&thread, NULL, take, NULL);
  work(1, NULL);
  pthread_join(thread, NULL);
  EXPECT(sigpending(&pending) == 0 && sigisemptyset(&pending));
}
