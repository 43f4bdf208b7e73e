// Two threads take turns, and wait for theirs by yielding in a loop.
#include "truth.h"

std::atomic<int> turn;

void await(int who) {
  while (turn != who) std::this_thread::yield();
}

int main() {
  truth::forever([] {
    await(0);
    WORK(900 * truth::remaining);  // TARGET
    turn = 1;
  });
  truth::forever([] {
    await(1);
    WORK(650);
    truth::progress();
    turn = 0;
  });
  truth::measure();
}
