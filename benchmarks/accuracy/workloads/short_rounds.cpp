// One thread whose rounds are only a few times as long as a sample takes to arrive, with the marked line first.
#include "truth.h"

int main() {
  truth::forever([] {
    WORK(18 * truth::remaining);  // TARGET
    WORK(27);
    truth::progress();
  });
  truth::measure();
}
