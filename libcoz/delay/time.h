// Time as the launcher and the runtime share it. Real time is CLOCK_MONOTONIC.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace causal {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using namespace std::chrono_literals;

constexpr Duration scaled(Duration duration, double factor) {
  return Duration(static_cast<std::int64_t>(static_cast<double>(duration.count()) * factor));
}

constexpr double ratio(Duration part, Duration whole) {
  return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

// A value that other threads and processes read while it changes. It orders nothing.
template <class T>
class Relaxed {
 public:
  T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }
  bool replace(T& expected, T value) {
    return value_.compare_exchange_strong(expected, value, std::memory_order_relaxed);
  }

  // Returns the sum.
  T add(T amount) {
    if constexpr (std::is_integral_v<T>) {
      return value_.fetch_add(amount, std::memory_order_relaxed) + amount;
    } else {
      T seen = get();
      while (!replace(seen, seen + amount)) {
      }
      return seen + amount;
    }
  }

 private:
  std::atomic<T> value_{};
};

}  // namespace causal
