// No signal is expected, so EINTR is treated as an error. It sleeps thousands of times.
#include <poll.h>

#include "hot.h"

static void wait_a_little(void) {
  const struct timespec moment = {0, 1000};
  EXPECT(ppoll(NULL, 0, &moment, NULL) == 0);
  EXPECT(nanosleep(&moment, NULL) == 0);
}

int main(void) { work(1, wait_a_little); }
