// Fixed amounts of work that each stress one cost of being profiled. The argument picks one, and the seconds that it
// took are printed. `endless` computes until it is ended, and `light` does so for a small share of the time.
#include <coz.h>
#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string_view>
#include <thread>

void compute(unsigned long steps) {
  for (unsigned long x = 1; steps; --steps) {
    x = x * 6364136223846793005UL + 1;
    asm volatile("" : "+r"(x));
  }
}

template <class Step>
void repeat(long times, Step step) {
  const auto start = std::chrono::steady_clock::now();
  std::thread([&] {
    for (long i = 0; i < times; ++i) {
      step();
      if (i % (times / 1000) == 0) COZ_PROGRESS;
    }
  }).join();
  std::printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

int main(int argc, char** argv) {
  const std::string_view cost = argc > 1 ? argv[1] : "";
  std::mutex mutex;
  const int sink = open("/dev/null", O_WRONLY);
  const auto compute_locked = [&] {
    std::lock_guard lock(mutex);
    compute(200);
  };
  if (cost == "locks") repeat(4'000'000, compute_locked);
  if (cost == "writes") repeat(800'000, [&] { compute(1000 * write(sink, "x", 1)); });
  if (cost == "threads") repeat(2000, [] { std::thread(compute, 400'000).join(); });
  while (cost == "light") {
    COZ_BEGIN("request");
    compute(40'000);
    COZ_END("request");
    usleep(4000);
    COZ_PROGRESS;
  }
  if (cost == "compute" || cost == "endless") {
    do repeat(1000, [] { compute(800'000); });
    while (cost == "endless");
  }
}
