// Two phases of about 300 ms each; the marked line runs in only one of them.
// slice: 1600
// seconds: 20
#include "truth.h"

int main() {
  truth::forever([] {
    for (int i = 0; i < 400; ++i) {
      WORK(500 * truth::remaining);  // TARGET
      WORK(150);
      truth::progress();
    }
    for (int i = 0; i < 400; ++i) {
      WORK(650);
      truth::progress();
    }
  });
  truth::measure();
}
