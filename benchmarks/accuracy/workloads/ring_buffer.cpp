// A producer and a consumer share a lock-free ring, and poll it when it is full or empty.
#include "truth.h"

alignas(64) std::atomic<long> written;
alignas(64) std::atomic<long> taken;

int main() {
  truth::forever([] {
    WORK(100 * truth::remaining);  // TARGET
    while (written - taken == 16) {
    }
    ++written;
  });
  truth::forever([] {
    while (written == taken) {
    }
    WORK(55);
    ++taken;
    truth::progress();
  });
  truth::measure();
}
