// Latency under open load: bursts of requests begin in one thread, wait in a queue, and end in another.
// slice: 600
#include <unistd.h>

#include "queue.h"
#include "truth.h"

truth::Queue<truth::Clock::time_point> requests(1000);

int main() {
  truth::forever([sent = 0]() mutable {
    usleep(++sent % 4 == 0 ? 3500 : 300);
    requests.push(truth::begin());
  });
  truth::forever([] {
    const auto began = requests.pop();
    WORK(450 * truth::remaining);  // TARGET
    WORK(200);
    truth::end(began);
  });
  truth::measure();
}
