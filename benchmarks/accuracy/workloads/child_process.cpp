// Every task forks a child, works beside it, and waits for it.
#include <sys/wait.h>
#include <unistd.h>

#include "truth.h"

int main() {
  truth::forever([] {
    const pid_t child = fork();
    if (child == 0) {
      WORK(12000 * truth::remaining);  // TARGET
      _exit(0);
    }
    WORK(2000);
    waitpid(child, nullptr, 0);
    WORK(5000);
    truth::progress();
  });
  truth::measure();
}
