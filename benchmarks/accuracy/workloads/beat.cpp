// A loop that takes exactly one millisecond by the clock, in step with any round sampling period.
#include "truth.h"

using Micros = std::chrono::duration<double, std::micro>;

int main() {
  truth::forever([] {
    const auto first_end = truth::Clock::now() + Micros(350 * truth::remaining);
    // clang-format off
    while (truth::Clock::now() < first_end) { WORK(0.5); }  // TARGET
    for (const auto end = first_end + Micros(650); truth::Clock::now() < end;) { WORK(0.5); }
    // clang-format on
    truth::progress();
  });
  truth::measure();
}
