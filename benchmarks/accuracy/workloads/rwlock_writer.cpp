// A reader and a writer share a read-write lock; the marked line runs while it is held for writing.
#include <mutex>
#include <shared_mutex>

#include "truth.h"

std::shared_timed_mutex table;

int main() {
  truth::forever([] {
    WORK(300);
    std::unique_lock lock(table);
    WORK(600 * truth::remaining);  // TARGET
  });
  truth::forever([] {
    WORK(90);
    std::shared_lock lock(table, std::chrono::seconds(5));
    WORK(40);
    truth::progress();
  });
  truth::measure();
}
