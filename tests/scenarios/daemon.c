// It turns itself into a daemon, and the first process ends at once.
#include <unistd.h>

#include "hot.h"

int main(void) {
  EXPECT(daemon(0, 0) == 0);
  work(1, NULL);
}
