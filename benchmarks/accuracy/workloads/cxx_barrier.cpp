// Two threads run the same code with unequal shares, and meet at a C++20 barrier, which spins and then sleeps.
#include <barrier>

#include "truth.h"

std::barrier meeting(2);

int main() {
  for (int id = 0; id < 2; ++id) {
    truth::forever([id] {
      if (id == 0) {
        WORK(900 * truth::remaining);  // TARGET
      } else {
        WORK(500);
      }
      meeting.arrive_and_wait();
      if (id == 1) truth::progress();
    });
  }
  truth::measure();
}
