// A thread waits for another by sleeping and looking again.
#include <unistd.h>

#include "truth.h"

std::atomic<int> turn;

void await(int who) {
  while (turn != who) usleep(50);
}

int main() {
  truth::forever([] {
    await(0);
    WORK(3000 * truth::remaining);  // TARGET
    turn = 1;
  });
  truth::forever([] {
    await(1);
    WORK(1800);
    truth::progress();
    turn = 0;
  });
  truth::measure();
}
