// What the runtime keeps for each thread, and its life from creation to exit.
#pragma once

#include <csignal>

#include "delay/account.h"
#include "delay/beat_detector.h"
#include "delay/pace_detector.h"
#include "delay/pause_limit.h"
#include "runtime/sampling/alarm.h"
#include "runtime/sampling/perf_events.h"
#include "runtime/sampling/signal_stack.h"
#include "runtime/sampling/tick_timer.h"
#include "unwind/stack_walker.h"

namespace causal::runtime {

// Calls that need no accounting when they come very often, since a thread that makes them so fast is not waiting.
enum class Frequent : std::uint8_t { kLocks, kContentions, kWakes, kFiles, kVisits, kCount };

struct Throttle {
  int ticks_to_skip = 0;
  int calls = 0;
  Instant since;
};

struct OwnRequest {
  const protocol::Point* point = nullptr;
  protocol::Requests::Ticket ticket{};
  int open = 0;
};

enum class Sampling : std::uint8_t {
  kOff,      // Not begun, or stopped for good.
  kResting,  // Or dormant: no launcher wants samples just now.
  kOn,
};

// What the thread is running. Only a Guard changes it.
enum class State : std::uint8_t {
  kInProgram,
  kInFileCall,  // One that is too frequent to be timed. Samples count as in the program, and as file I/O.
  kInCall,      // A wrapped call, which is timed and not sampled.
  kInSpinCall,  // The same, but all its time is waiting, however long it keeps the processor.
  kInRuntime,   // A handler or a wrapper that interrupts it must keep out.
};

// Touched only by its own thread and that thread's signal handler. All zero in a forked child.
struct Thread {
  static constexpr std::size_t kMostWalked = 256;

  volatile Sampling sampling = Sampling::kOff;
  volatile State state = State::kInProgram;
  Throttle throttles[static_cast<int>(Frequent::kCount)];
  const void* volatile call_frame = nullptr;  // Of the latest wrapped call.
  int ignored_samples = 0;                    // In a row, outside the program's own code.

  delay::Account account;
  int id = 0;
  std::uint64_t role = 0;  // The same for threads that are made in the same way, one after another.
  unsigned children = 0;   // Made since it last waited.
  std::uint64_t random = 0;
  unwind::StackBounds stack;
  delay::PaceDetector pace;
  delay::BeatDetector beat;
  delay::PauseLimit pauses;
  std::uint32_t wakings = 0;  // As the ledger had them when it last caught up.
  bool talks_outside = false;
  OwnRequest requests[4];

  Instant cpu_clock_read;  // Without a switch log, the CPU clock tells how long the thread was away.
  Duration cpu_clock{};
  Instant on_cpu_since;
  long device_waits = 0;
  Duration call_time_to_next_sample{};
  Duration unsampled_waits{};  // For other threads.
  Duration next_sample_weight{};
  Duration cpu_time_at_sample{};
  Duration cpu_time_at_lost_sample{};
  Duration cpu_time_at_open{};
  Duration cpu_time_to_reopen{};
  long switches = 0;                  // Since the events were opened.
  bool samples_densely = false;       // At the shortest period.
  bool paused_whole_periods = false;  // Since its last perf sample.
  bool waits_inline = false;          // It has blocked where no wrapper saw it.
  Instant opened;

  void* (*routine)(void*) = nullptr;  // From its creator.
  void* argument = nullptr;
  Instant created;
  Duration paid_by_creator{};

  TickTimer timer;
  Alarm alarm;  // The one thing that other threads touch.
  PerfEvents events;
  std::uintptr_t addresses[kMostWalked];
  protocol::Sample sample;  // The one being taken.
  unsigned samples = 0;     // Taken so far.

  bool is_in_program() const { return state == State::kInProgram || state == State::kInFileCall; }
  bool is_in_call() const { return state == State::kInCall || state == State::kInSpinCall; }

  // Uniform in [0, 1).
  double next_random() { return static_cast<double>((random = delay::mix(random, 0x5851f42d)) >> 11) * 0x1p-53; }
};

inline constinit thread_local Thread* this_thread = nullptr;

// Null also while one of the program's handlers runs on its signal stack, which may have no room for our work.
inline Thread* active_thread() {
  if (this_thread == nullptr) return nullptr;
  const Sampling sampling = this_thread->sampling;
  const bool is_wanted =
      sampling == Sampling::kOn || (sampling == Sampling::kResting && is_sampling() && !process.sandboxed.get());
  return is_wanted && !is_on_program_signal_stack() ? this_thread : nullptr;
}

void start_first_thread();
// Starts the calling thread if it was made out of our sight, as libc's own are. Signal-safe.
void adopt_thread(std::uint64_t site);

// For a thread that the caller is about to create at `site`. Null if there is no room; it then goes unsampled.
Thread* prepare_thread(std::uint64_t site);
void discard_thread(Thread& thread);
// Called by the new thread. It is ended when it exits, however it does.
void start_thread(Thread& thread);

// The process is about to end.
void await_launcher();

void prepare_thread_for_fork();
void restart_thread_after_fork();

// The signal stack that we lend to the thread while the program gives it none.
stack_t lent_signal_stack(const Thread& thread);

}  // namespace causal::runtime
