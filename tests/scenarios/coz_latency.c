// Has a latency point of Coz's header, whose counters the runtime must watch by itself.
// build: cc -O2 -g -I$(dirname $CASE) $CASE -o app
#include "hot.h"

int main(void) {
  for (int request = 0; request < 200; ++request) {
    COZ_BEGIN("request");
    work(0.005, NULL);
    COZ_END("request");
  }
  puts("done");
}
