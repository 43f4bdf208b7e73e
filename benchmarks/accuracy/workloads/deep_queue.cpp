// A producer and a consumer share a queue that takes some 60 ms to fill or drain.
// slice: 400
#include "queue.h"
#include "truth.h"

truth::Queue<int> queue(96);

int main() {
  truth::forever([] {
    WORK(480 * truth::remaining);  // TARGET
    queue.push(0);
  });
  truth::forever([] {
    queue.pop();
    WORK(270);
    truth::progress();
  });
  truth::measure();
}
