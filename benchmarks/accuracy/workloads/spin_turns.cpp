// Two threads take turns every 20 us by spinning on a flag.
#include "truth.h"

std::atomic<int> turn{0};

int main() {
  truth::forever([] {
    while (turn.load() != 0) {
    }
    WORK(12 * truth::remaining);  // TARGET
    turn = 1;
  });
  truth::forever([] {
    while (turn.load() != 1) {
    }
    WORK(8);
    truth::progress();
    turn = 0;
  });
  truth::measure();
}
