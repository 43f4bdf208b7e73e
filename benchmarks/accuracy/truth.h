// Scaffolding for workloads whose marked line can really be made faster.
//
// A run lasts TRUTH_SECONDS. With TRUTH_SPEEDUPS="0 30 70" it really shrinks the marked line's work by those
// percentages in turn, and prints what an operation cost in each slice of time: the mean, then for latency p50, p95
// and p99. TRUTH_SLICE_MS lengthens the slices.
#pragma once

#include <coz.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <vector>

// About `us` microseconds of arithmetic, all of it on the line that names the macro.
#define WORK(us)                                                                    \
  for (unsigned long n_ = static_cast<unsigned long>((us)*800), x_ = 1; n_; --n_) { \
    x_ = x_ * 6364136223846793005UL + 1;                                            \
    asm volatile("" : "+r"(x_));                                                    \
  }

namespace truth {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

inline constexpr long kLatenciesKept = 1 << 16;

// Forked children see this too.
struct Shared {
  alignas(64) volatile double remaining = 1;
  alignas(64) std::atomic<long> operations, last_operation_ns;
  std::atomic<bool> has_latency;
  long latency_ns[kLatenciesKept];
};

inline Shared& shared =
    *new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Shared{};

// Multiply the marked line's work by this.
inline volatile double& remaining = shared.remaining;

inline double setting(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atof(text) : otherwise;
}

inline void progress() {
  shared.last_operation_ns = Clock::now().time_since_epoch().count();
  ++shared.operations;
  COZ_PROGRESS_NAMED("op");
}

// Coz's header has no ids.
#ifndef COZ_BEGIN_ID
#define COZ_BEGIN_ID(name, id) COZ_BEGIN(name)
#define COZ_END_ID(name, id) COZ_END(name)
#endif

// The time at which a request began is its id.
inline Clock::time_point begin() {
  const Clock::time_point began = Clock::now();
  COZ_BEGIN_ID("op", began.time_since_epoch().count());
  return began;
}

inline void end(Clock::time_point began) {
  shared.has_latency = true;
  shared.latency_ns[shared.operations++ % kLatenciesKept] = (Clock::now() - began).count();
  COZ_END_ID("op", began.time_since_epoch().count());
}

template <class Step>
void forever(Step step) {
  std::thread([step]() mutable {
    for (;;) step();
  }).detach();
}

inline void print_latencies(long first, long last) {
  std::vector<long> latencies;
  double total = 0;
  for (long i = first; i < last; ++i)
    total += static_cast<double>(latencies.emplace_back(shared.latency_ns[i % kLatenciesKept]));
  std::sort(latencies.begin(), latencies.end());
  const auto percentile = [&](std::size_t p) { return latencies[latencies.size() * p / 100]; };
  std::printf("%.1f,%ld,%ld,%ld ", total / static_cast<double>(latencies.size()), percentile(50), percentile(95),
              percentile(99));
}

// From one operation's end to a later one's, once queues have settled.
inline void print_cost_of_slice() {
  const std::chrono::duration<double, std::milli> slice(setting("TRUTH_SLICE_MS", 80));
  for (const long before = shared.operations; shared.operations == before;) std::this_thread::sleep_for(slice / 4);
  const long first = shared.operations, start = shared.last_operation_ns;
  do std::this_thread::sleep_for(slice * 3 / 4);
  while (shared.operations == first);
  const long last = shared.operations, stop = shared.last_operation_ns;
  if (shared.has_latency) return print_latencies(first, last);
  std::printf("%.1f ", static_cast<double>(stop - start) / static_cast<double>(last - first));
}

// Lets the workers run.
inline void observe() {
  const char* speedups = std::getenv("TRUTH_SPEEDUPS");
  const auto deadline = Clock::now() + std::chrono::duration<double>(setting("TRUTH_SECONDS", 1));
  while (speedups != nullptr && Clock::now() < deadline) {
    std::istringstream list(speedups);
    for (double speedup = 0; list >> speedup;) {
      remaining = 1 - speedup / 100;
      print_cost_of_slice();
    }
    std::puts("");
  }
  std::this_thread::sleep_until(deadline);
  std::fflush(stdout);
}

[[noreturn]] inline void measure() {
  observe();
  std::_Exit(0);
}

}  // namespace truth
