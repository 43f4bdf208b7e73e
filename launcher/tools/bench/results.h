// Everything that a benchmark found.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/statistics.h"

namespace causal::bench {

using Parameters = std::map<std::string, std::string>;

enum class Unit { kSeconds, kBytes, kCount, kPerSecond };

// Of the JSON.
inline constexpr int kFormatVersion = 1;
inline constexpr std::array<std::string_view, 4> kUnitNames{"second", "byte", "count", "per second"};

inline constexpr int kInterruptedStatus = 130;

inline constexpr char kWallTime[] = "wall-time";
inline constexpr char kUserTime[] = "user-time";
inline constexpr char kSystemTime[] = "system-time";
inline constexpr char kPeakMemory[] = "peak-memory";
inline constexpr char kPageFaults[] = "page-faults";
inline constexpr char kContextSwitches[] = "context-switches";
inline constexpr std::pair<const char*, std::uint64_t> kHardwareEvents[] = {
    {"cycles", PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_COUNT_HW_CACHE_MISSES},
    {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES}};

struct Metric {
  std::string name;
  Unit unit = Unit::kCount;
  std::vector<double> values;  // One for each run, or none if any run lacks it.
  std::string reason;          // Why there are none.
  bool scaled = false;
  std::optional<double> running;  // A counter's least running share.
  bool is_of_work = false;  // It tells how much the command got done: a progress point, or a figure that it printed.
};

struct Result {
  std::string name;
  Parameters parameters;
  std::vector<Metric> metrics;
  std::vector<int> exit_codes;  // 128 + N for a death by signal N.
  std::size_t crashes = 0;      // Such runs are among the figures only if every run was one.
  bool only_crashed = false;
  std::vector<std::size_t> turn_ends;  // The number of runs at the end of each turn, where there are turns.

  bool is_stored = false;  // It was measured by an earlier benchmark.

  std::size_t attempts() const { return only_crashed ? crashes : exit_codes.size() + crashes; }

  // Counts a new run, and says whether its figures are wanted.
  bool admit(bool crashed);

  const Metric* find(const std::string& metric) const;
  const std::vector<double>& values(const std::string& metric) const { return find(metric)->values; }

  // Adds the value of the run whose exit code was added last, or the reason that it has none.
  Metric& record(const std::string& metric, Unit unit, std::optional<double> value, const std::string& reason = "");
};

struct Results {
  std::vector<Result> commands;  // The first is the baseline. Each has at least one run.
  Order order = Order::kInterleaved;
  std::vector<std::string> notes;
  bool interrupted = false;
  std::vector<std::string> limited;  // The names that gates have given.

  // Against the baseline's values times `factor`. Nothing for the baseline itself, or where either lacks the metric
  // or has crashed: a run that was cut short says nothing of speed.
  std::optional<Comparison> comparison(const Result& result, const std::string& metric, double factor = 1) const;
};

// Whether `name` is the metric's, or its first word, as "latency" is of "latency get".
bool names(const std::string& name, const Metric& metric);

// "faster", "slower" or "not distinguishable"; "less" and "more" for what is not a speed.
const char* verdict(Direction direction, Unit unit);

}  // namespace causal::bench
