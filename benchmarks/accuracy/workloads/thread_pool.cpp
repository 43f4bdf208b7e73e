// Each round gives a pool of two threads twelve tasks of two kinds, and waits for the last with an atomic's own wait.
#include "queue.h"
#include "truth.h"

truth::Queue<int> tasks(16);
std::atomic<int> left;

int main() {
  for (int worker = 0; worker < 2; ++worker) {
    truth::forever([] {
      if (tasks.pop() % 3 == 0) {
        WORK(500 * truth::remaining);  // TARGET
      }
      WORK(120);
      if (--left == 0) left.notify_one();
    });
  }
  truth::forever([] {
    left = 12;
    for (int task = 0; task < 12; ++task) tasks.push(task);
    for (int seen = 0; (seen = left) != 0;) left.wait(seen);
    WORK(300);
    truth::progress();
  });
  truth::measure();
}
