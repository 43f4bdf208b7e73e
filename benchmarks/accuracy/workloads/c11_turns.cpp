// Two C11 threads take turns through a condition variable, with a timeout that never expires.
#include <threads.h>

#include "truth.h"

mtx_t mutex;
cnd_t changed;
int turn = 0;

void pass_and_wait(int self) {
  const timespec far{.tv_sec = time(nullptr) + 60};
  mtx_lock(&mutex);
  turn = 1 - self;
  cnd_signal(&changed);
  while (turn != self) cnd_timedwait(&changed, &mutex, &far);
  mtx_unlock(&mutex);
}

int first(void*) {
  for (;; pass_and_wait(0)) {
    WORK(450 * truth::remaining);  // TARGET
  }
}

int second(void*) {
  for (;; pass_and_wait(1)) {
    WORK(350);
    truth::progress();
  }
}

int main() {
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  thrd_t thread;
  thrd_create(&thread, first, nullptr);
  thrd_create(&thread, second, nullptr);
  truth::measure();
}
