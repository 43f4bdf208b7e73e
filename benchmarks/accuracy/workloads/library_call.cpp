// The marked line spends its time in libc, which keeps no frame pointers.
#include "truth.h"

int main() {
  truth::forever([] {
    for (int i = static_cast<int>(90000 * truth::remaining); i > 0; --i) lrand48();  // TARGET
    WORK(330);
    truth::progress();
  });
  truth::measure();
}
