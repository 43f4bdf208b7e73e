// Finds out what the kernel's perf events allow here.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace causal::diagnosis {

struct Refusal {
  std::string cause;
  std::string remedy;
};

// Why a thread may not sample itself, if it may not. It takes microseconds, since no event is made.
std::optional<Refusal> perf_refusal();

// What `error` from perf_event_open means, given kernel.perf_event_paranoid and whether a seccomp filter is in force.
Refusal explain_refusal(int error, std::optional<int> paranoid, bool filtered);

// The first event on a machine takes the kernel some 10 ms to prepare for. While this lives, no other does.
class PerfWarmer {
 public:
  PerfWarmer();
  ~PerfWarmer();
  PerfWarmer(const PerfWarmer&) = delete;
  PerfWarmer& operator=(const PerfWarmer&) = delete;

 private:
  int descriptor_;
};

// The time that one sample and its signal take, measured on ourselves in about 2 ms. Nothing if none arrives.
std::optional<std::chrono::nanoseconds> sample_cost();

// The time that one trap and its signal take, measured on ourselves. Nothing if hardware breakpoints do not work.
std::optional<std::chrono::nanoseconds> breakpoint_cost();

}  // namespace causal::diagnosis
