// Latency under closed load: two clients share one server, and one request in ten takes a slow path.
// slice: 600
#include "queue.h"
#include "truth.h"

truth::Queue<int> requests(8), replies[] = {truth::Queue<int>(1), truth::Queue<int>(1)};

int main() {
  truth::forever([served = 0]() mutable {
    const int client = requests.pop();
    WORK(250);
    if (++served % 10 == 0) {
      WORK(3000 * truth::remaining);  // TARGET
    }
    replies[client].push(0);
  });
  for (int client = 0; client < 2; ++client) {
    truth::forever([client] {
      const auto began = truth::begin();
      requests.push(client);
      replies[client].pop();
      truth::end(began);
      WORK(50);
    });
  }
  truth::measure();
}
