// The memory in which programs tally their progress points for `causal bench`. The programs write it, with atomic
// additions alone; the launcher reads and clears it between runs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace causal::tally {

inline constexpr char kAddressVariable[] = "CAUSAL_TALLY";
inline constexpr std::size_t kMostPoints = 1024;
inline constexpr std::size_t kStripes = 16;

// Threads use different stripes, so that a busy point does not bounce one cache line between them.
struct alignas(64) Stripe {
  std::uint64_t visits;
  std::uint64_t time_sum;  // Of the monotonic clock at each begin or end, modulo 2^64. Differences are exact.
};

struct Point {
  std::size_t untimed_visits;  // These two are the counter that Coz's header increments.
  std::size_t backoff;
  int kind;  // As in coz.h. Written last; 0 until the name is whole.
  char name[492];
  Stripe stripes[kStripes];
};

// Threads that race to add a point may each add it: the launcher sums points of the same name and kind.
struct Sheet {
  std::uint32_t claimed;  // May pass kMostPoints; those points are not counted.
  std::uint32_t threads;
  char socket_name[64];  // Unless it is empty, each process reports there and waits while its breakpoints are set ...
  int seccomp_filters;   // ... if it has as many filters as this. Another may kill it for those calls.
  Point points[kMostPoints];
};

}  // namespace causal::tally
