// A made-up program: threads that repeat a few steps for ever, on a made-up machine.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "delay/time.h"

namespace causal::testing {

struct Step {
  enum class Kind { kWork, kSleep, kTake, kGive, kBarrier, kVisit, kBegin, kEnd };

  Kind kind;
  int number = 0;  // Of a line, a semaphore or a barrier. Line N is the target "app.cpp:N".
  Duration time{};
  double chance = 1;                            // That the work is done in a round.
  std::function<double(double seconds)> scale;  // Of its time, as the run goes on.
};

using Steps = std::vector<Step>;

// Work on this line is out of scope.
inline constexpr int kNoLine = -1;
// A thread waits at semaphore or barrier N on this line plus N.
inline constexpr int kFirstWaitLine = 900;

inline Step work(int line, Duration time) { return {Step::Kind::kWork, line, time}; }
inline Step sleep(Duration time) { return {Step::Kind::kSleep, kNoLine, time}; }
// A lock is a semaphore that starts at one, and a queue is two: of its items and of its free places.
inline Step take(int semaphore) { return {Step::Kind::kTake, semaphore}; }
inline Step give(int semaphore) { return {Step::Kind::kGive, semaphore}; }
// Waits for every thread that has this step.
inline Step barrier(int number) { return {Step::Kind::kBarrier, number}; }
inline Step visit(int point = 0) { return {Step::Kind::kVisit, point}; }
inline Step begin_request() { return {Step::Kind::kBegin}; }
inline Step end_request() { return {Step::Kind::kEnd}; }

struct Model {
  std::vector<Steps> threads;
  std::map<int, int> semaphores;  // What they start at, if not zero.
  int cores = 2;
  Duration period = 750us;  // Of samples.
  double jitter = 0.05;     // Of each piece of work, as a share.
  double lingering = 0;     // The same, of the whole machine's speed, lasting for about 200 ms.
  double stalls = 0;        // How often in a second the machine stalls a thread, for 3 to 50 ms.
  bool learns_rates = true;
  bool is_job = false;                        // Each thread stands for a rank.
  std::optional<std::size_t> outside_thread;  // It stands for clients, and is not profiled.
};

}  // namespace causal::testing
