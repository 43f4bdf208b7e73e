// A pipeline of five stages, which is more than a small machine has cores.
#include "queue.h"
#include "truth.h"

truth::Queue<int> a(4), b(4), c(4), d(4);

int main() {
  truth::forever([] {
    WORK(200);
    a.push(0);
  });
  truth::forever([] {
    a.pop();
    WORK(260);
    b.push(0);
  });
  truth::forever([] {
    b.pop();
    WORK(620 * truth::remaining);  // TARGET
    c.push(0);
  });
  truth::forever([] {
    c.pop();
    WORK(230);
    d.push(0);
  });
  truth::forever([] {
    d.pop();
    WORK(180);
    truth::progress();
  });
  truth::measure();
}
