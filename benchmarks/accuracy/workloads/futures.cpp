// Each round hands half of its work to std::async: a thread that lives for a millisecond.
#include <future>

#include "truth.h"

int main() {
  truth::forever([] {
    auto half = std::async(std::launch::async, [] {
      WORK(750 * truth::remaining);  // TARGET
      WORK(200);
    });
    WORK(550);
    half.get();
    truth::progress();
  });
  truth::measure();
}
