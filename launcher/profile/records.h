// The records of a profile, as a run writes them. docs/formats.md gives their spelling in the file.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace causal::profile {

using Nanoseconds = std::chrono::nanoseconds;

inline constexpr int kFormatVersion = 1;

enum class TargetKind { kLine, kFunction, kFile, kWait, kCall, kThread, kProcess, kBinary, kGroup };

struct Target {
  TargetKind kind = TargetKind::kLine;
  // Unique within its kind. A line or a call: "FILE:LINE". A function: "FILE:LINE" of its definition, or "BINARY:NAME"
  // without debug information. A file or a binary: its path. A wait: "sleep", "file-io", "network" or "timeout".
  // A thread: "PROCESS:NAME". A process: its executable's name. A group: what the user named.
  std::string location;
  std::string function;  // The function that holds the line, or the function itself.
};

struct Startup {
  Nanoseconds time{};  // Since the epoch.
  std::vector<std::string> command;
  std::string directory;
  std::string host;
  std::string machine;  // Processor, cores and kernel, for a person to read.
  std::string sampler;  // "perf" or "timer".
  std::optional<int> rank;
  std::string label;         // The user's own name for this build or load.
  std::optional<int> ranks;  // Of a job that was profiled as one.
};

// A binary in scope that the run has met, by which one build is told from another.
struct Binary {
  std::string path;
  std::string build_id;  // In hex: the linker's, or a hash of the file's code where it has none.
};

// The time that it took to choose a progress point, in which that point was already being reached.
struct PointChoice {
  std::string point;
  Nanoseconds start{};
  Nanoseconds duration{};
};

struct Throughput {
  std::string name;
  std::uint64_t visits = 0;
  Nanoseconds span{};        // The virtual time that those visits took, from one visit to a later one.
  Nanoseconds paced_span{};  // The real time that they took, if they kept step with a real-time schedule. Else zero.
};

struct LatencyBucket {
  Nanoseconds latency{};  // The middle of a bucket about 2% wide.
  std::uint64_t count = 0;
};

struct Latency {
  std::string name;
  std::uint64_t arrivals = 0;
  std::uint64_t departures = 0;
  Nanoseconds total{};                   // The virtual latencies of the departures, summed.
  std::vector<LatencyBucket> histogram;  // Ascending. Empty where requests could not be told apart.
};

// Why a slice says nothing of the program. It is recorded, and kept out of every estimate.
enum class Mark {
  kNone,
  kOverrun,      // The profiler stopped or slowed the program far more than the experiment asked for.
  kThrottled,    // A CPU quota held the program back.
  kFailed,       // A whole run that crashed, or ended otherwise than the first.
  kInterrupted,  // The job was stopped, or the launcher held up.
  kBudget,       // It was cut short, so as not to cost more than the user allowed.
  kRankMissing,  // The launcher of one of the job's ranks did not answer in time.
};

// One slice of a run. A baseline has a speedup of 0 and serves every target near it in time, whatever it selects.
struct Experiment {
  Target selected;
  double speedup = 0;
  Nanoseconds start{};     // Real time since the run began.
  Nanoseconds duration{};  // Virtual, and positive.
  std::uint64_t selected_samples = 0;
  Nanoseconds selected_time{};  // How long the target ran within `duration`, summed over threads, before speedup.
  std::uint32_t block = 0;      // From 1 in each run.
  int doublings = 0;            // Of its lead-in, each because a queue was seen to outlast a shorter one.
  std::vector<Throughput> throughput;  // Points too slow for this slice are left out.
  std::vector<Latency> latency;
  Mark mark = Mark::kNone;
};

// A time for each of Runtime::points, in their order. Missing ones are zero.
using ByPoint = std::vector<Nanoseconds>;

inline Nanoseconds entry_of(const ByPoint& times, std::size_t place) {
  return place < times.size() ? times[place] : Nanoseconds{};
}

// Samples and Runtime are increments: a run writes them now and then, and a reader adds them up.
struct Samples {
  Target target;
  std::uint64_t count = 0;
  Nanoseconds time{};     // What those samples stand for, summed over threads.
  ByPoint baseline_time;  // The part of `time` that fell in the baselines that measured each point.
  std::string text;       // For a line: its source text, trimmed, by which it is found again after it moves.
  std::string file_hash;  // Of the source file as it was during the run; empty if it could not be read.
  std::optional<Nanoseconds> waited;  // The part of `time` in which it waited for a timer, a device or an outside peer.
  Nanoseconds too_long{};  // The part in calls that outlasted the longest pause, and so were not slowed in full.
};

// Where a kind of thread waits for other threads of the run.
struct WaitPlace {
  std::string thread;    // As a target spells it.
  std::string location;  // Of its innermost line in scope. Empty if it has none.
  std::string call;      // The function of a library in which it waits. Empty if it spins in scope.
  std::string text;      // The line's source, which names the lock or the queue.
};

// Sampled time that could be given to no line. An increment, like Samples.
struct Unattributed {
  enum class Reason { kNoDebugInfo, kOutOfScope, kNoUnwindTable, kNoFile, kUnknownPlace };

  std::string process;   // The name of its executable.
  std::string binary;    // Empty for code in no file.
  std::string function;  // Empty if there is no symbol.
  Reason reason = Reason::kOutOfScope;
  Nanoseconds time{};
};

struct Runtime {
  Nanoseconds time{};          // Real time.
  ByPoint baselines;           // The real time in which Samples::baseline_time was gathered.
  Nanoseconds sampled{};       // All the time that samples stand for, summed over threads.
  Nanoseconds unattributed{};  // The part of `sampled` that could be given to no line.
  // The names of the points so far; the list only grows. Without it, the first of each ByPoint serves every point.
  std::vector<std::string> points;
  // For each point: the real time of the blocks that it paced, and its visits in that time.
  ByPoint in_blocks;
  std::vector<double> visits;
  Nanoseconds rested{};  // The part of `time` in which nothing was sampled, for the sake of a budget.
};

// What a run was allowed to cost the program, and what it did cost. A later one replaces an earlier.
struct Spending {
  double budget = 0;  // As shares of its speed.
  double lost = 0;
  bool is_measured = false;  // Against the rests. Otherwise it is reckoned from pauses and samples.
};

// Something that the reader of the results should know. A later one with the same id replaces it.
struct Note {
  std::string id;
  std::string cause;  // Empty to withdraw the earlier one.
  std::string remedy;
};

}  // namespace causal::profile
