// It installs a handler for every signal that it can, and each runs only when the program raises it.
#include <signal.h>

#include "hot.h"

static volatile int seen[65];

static void count(int signal) { seen[signal] = seen[signal] + 1; }

int main(void) {
  int installed[65] = {0};
  stack_t stack;
  EXPECT(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_ONSTACK}, before, after;
    installed[signal] = sigaction(signal, &action, &before) == 0;
    if (!installed[signal]) continue;
    EXPECT(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
    EXPECT(sigaction(signal, NULL, &after) == 0 && after.sa_handler == count && after.sa_mask.__val[0] == 0);
  }
  work(1, NULL);
  for (int signal = 1; signal <= SIGRTMAX; ++signal)
    EXPECT(!installed[signal] || (raise(signal) == 0 && seen[signal] == 1));
}
