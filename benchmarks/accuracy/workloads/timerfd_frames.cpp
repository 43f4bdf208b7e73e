// Frames are paced by a periodic timerfd, so making their work faster gains nothing.
#include <sys/timerfd.h>
#include <unistd.h>

#include "truth.h"

int main() {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec every{{0, 3'000'000}, {0, 3'000'000}};
  timerfd_settime(timer, 0, &every, nullptr);
  truth::forever([timer] {
    std::uint64_t beats = 0;
    if (read(timer, &beats, sizeof beats) < 0) return;
    WORK(1300 * truth::remaining);  // TARGET
    truth::progress();
  });
  truth::measure();
}
