// Latency under bursts that come on a schedule of absolute times, which does not pause with the program.
// slice: 600
#include "queue.h"
#include "truth.h"

truth::Queue<truth::Clock::time_point> requests(1000);

int main() {
  truth::forever([next = truth::Clock::now()]() mutable {
    std::this_thread::sleep_until(next += std::chrono::microseconds(4500));
    for (int i = 0; i < 4; ++i) requests.push(truth::begin());
  });
  truth::forever([] {
    const auto began = requests.pop();
    WORK(450 * truth::remaining);  // TARGET
    WORK(200);
    truth::end(began);
  });
  truth::measure();
}
