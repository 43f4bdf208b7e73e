// Exceptions and thread cancellation both unwind the stack, through intercepted calls.
// build: c++ $FLAGS $CASE -o app
#include <condition_variable>
#include <stdexcept>

#include "hot.h"

int unwound = 0;

void* wait_forever(void*) {
  struct Witness {
    ~Witness() { ++unwound; }
  } witness;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  for (;;) pthread_cond_wait(&never, &mutex);
}

int main() {
  work(1, [] {
    try {
      throw std::runtime_error("expected");
    } catch (const std::runtime_error&) {
      static int rounds = 0;
      if (++rounds % 20) return;
    }
    pthread_t thread;
    const int before = unwound;
    pthread_create(&thread, nullptr, wait_forever, nullptr);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
    EXPECT(unwound == before + 1);
  });
}
