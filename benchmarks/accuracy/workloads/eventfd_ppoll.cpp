// A worker is started and awaited through eventfds and ppoll, while its owner works too.
#include <poll.h>
#include <sys/eventfd.h>

#include "truth.h"

void await(int descriptor) {
  pollfd entry{descriptor, POLLIN, 0};
  eventfd_t value = 0;
  if (ppoll(&entry, 1, nullptr, nullptr) == 1) eventfd_read(descriptor, &value);
}

int main() {
  const int start = eventfd(0, 0), done = eventfd(0, 0);
  truth::forever([=] {
    await(start);
    WORK(1000 * truth::remaining);  // TARGET
    eventfd_write(done, 1);
  });
  truth::forever([=] {
    eventfd_write(start, 1);
    WORK(560);
    await(done);
    WORK(200);
    truth::progress();
  });
  truth::measure();
}
