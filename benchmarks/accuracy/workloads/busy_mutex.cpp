// Two threads work apart and then briefly under one mutex; the marked line is outside it.
#include <mutex>

#include "truth.h"

std::mutex mutex;

int main() {
  for (int worker = 0; worker < 2; ++worker) {
    truth::forever([] {
      WORK(150 * truth::remaining);  // TARGET
      const std::lock_guard hold(mutex);
      WORK(80);
      truth::progress();
    });
  }
  truth::measure();
}
