// The whole contract between the launcher and libcoz.so: two segments of shared memory.
//
// `Orders` is written by the launcher alone, and is mapped read-only in the program. `Ledger` is written by the
// program, so the launcher checks whatever it reads there. Both begin zeroed, hold no pointers, and have no locks. Any
// process of a service could get at its Orders, so neither side uses an index from there unchecked.
//
// The segments belong to a holder, and stay mapped for as long as a process lives, since coz.h keeps pointers into the
// Ledger. Launchers may come and go meanwhile: each switches sampling on, gives its own orders, and switches it off.
#pragma once

#include "delay/account.h"
#include "protocol/inline_waits.h"
#include "protocol/job_card.h"
#include "protocol/modules.h"
#include "protocol/progress.h"
#include "protocol/samples.h"

namespace causal::protocol {

// Holds the addresses of the two segments, Orders first, as protocol/shared_memory.h reads them.
inline constexpr char kVariable[] = "CAUSAL_SESSION";
inline constexpr std::uint32_t kVersion = 8;

// The signal that glibc reserves for setuid(). A program cannot block, catch or wait for it, so using it leaves every
// signal that the program can see as it was.
inline constexpr int kSignal = 33;

// On arm64 the kernel steps over a breakpoint's instruction, and a signal makes it step into the handler instead, so
// the thread would meet the breakpoint for ever. There a breakpoint only counts, and its thread reads the count later.
#ifdef __aarch64__
inline constexpr bool kBreakpointsSignal = false;
inline constexpr std::size_t kInstructionBreakpointLength = 4;
#else
inline constexpr bool kBreakpointsSignal = true;
inline constexpr std::size_t kInstructionBreakpointLength = 8;
#endif

// ---- Orders ----

// What of a sample must lie in a target's ranges.
enum class Match : std::uint8_t {
  kOwner,     // Its first frame in scope.
  kAnyFrame,  // Any frame in scope, so that callees count.
  kWait,      // These four are spelled as addresses by protocol/membership.h.
  kThread,
  kProcess,
  kBinary,
};

// Some of Slice::ranges. They are sorted and disjoint.
struct Ranges {
  std::uint32_t first, end;
};

struct Target {
  double speedup;
  Match match;
  Ranges ranges;
  bool needs_caller;  // The sample counts only if it was reached through code in `caller`.
  Ranges caller;
};

// Does not change while it is current, nor during the next few editions. A long slice gets a new edition whenever the
// launcher has learned more about its targets.
struct Slice {
  static constexpr std::size_t kMostTargets = 64;
  static constexpr std::size_t kMostRanges = 32768;

  delay::Terms terms;
  std::uint32_t target_count;
  Target targets[kMostTargets];
  CodeRange ranges[kMostRanges];

  std::span<const CodeRange> operator[](Ranges some) const {
    const std::size_t end = std::min<std::size_t>(some.end, kMostRanges);
    return {ranges + std::min<std::size_t>(some.first, end), ranges + end};
  }
};

// One bit for each byte of a module's code, set where it is in scope. Bits are set as functions are first sampled.
struct ScopeMap {
  std::uint64_t first_address;
  std::uint64_t first_word;           // In Orders::scope_bits.
  std::atomic<std::uint64_t> length;  // In bytes of code. Written last.
};

struct Breakpoint {
  CodeAddress code;
  std::uint32_t point;
  CounterKind kind;
  bool watches_counter;  // In place of `code`: the program increments that counter itself.
};

inline constexpr std::size_t kMostBreakpoints = 4;

struct Orders {
  static constexpr std::size_t kSlices = 4;
  static constexpr std::size_t kMostSpinLoops = 256;
  static constexpr std::size_t kMostWaitSites = 256;
  static constexpr std::size_t kScopeWords = std::size_t{4} << 20;

  // Set before sampling begins.
  std::uint32_t version;
  // The launcher whose death stops sampling for good. With none, threads turn dormant whenever `valid_until` passes.
  int holder;
  int awaited_process;       // At its exit it gives the launcher a moment to finish.
  Duration longest_pause;    // Zero for no limit.
  Relaxed<Duration> period;  // Of perf samples; zero if only timers may be used.
  Duration shortest_period;  // For threads whose waits and earnings only samples show.
  int seccomp_filters;       // The launcher's own, under which perf events were found to work.
  bool has_cpu_quota;
  bool counts_pauses;
  bool ticks_interrupt;  // This kernel's CPU timers end system calls with EINTR, so threads do without them.

  Relaxed<Instant> valid_until;  // After this the launcher is stopped or dead, and nothing is delayed.
  Relaxed<bool> finished;        // No launcher will come again, so sampling may stop for good.
  Relaxed<bool> perf_is_cold;    // Opening an event would block for milliseconds, so threads stay with ticks.
  std::atomic<std::uint32_t> edition;

  std::atomic<std::uint32_t> breakpoint_generation;  // Changes after the three fields below.
  Relaxed<Duration> breakpoint_cost;
  Relaxed<std::uint32_t> breakpoint_count;
  Breakpoint breakpoints[kMostBreakpoints];

  std::atomic<std::uint32_t> spin_loop_count;  // Only grows, until another launcher joins.
  CodeRange spin_loops[kMostSpinLoops];

  std::atomic<std::uint32_t> wait_site_count;  // Only grows, until another launcher joins.
  WaitSite wait_sites[kMostWaitSites];

  std::uint64_t scope_words_used;
  ScopeMap scope_maps[kMostModules];
  delay::RateTable rates;
  Slice slices[kSlices];
  Relaxed<std::uint64_t> scope_bits[kScopeWords];

  const Slice& current_slice() const { return slices[edition.load(std::memory_order_acquire) % kSlices]; }
  std::span<const CodeRange> known_spin_loops() const {
    return {spin_loops, std::min<std::size_t>(spin_loop_count.load(std::memory_order_acquire), kMostSpinLoops)};
  }
};

// ---- Ledger ----

// What a launcher wants of the threads. It says so again at each poll.
enum class Attention : std::uint8_t {
  kDormant,  // Nothing: they have no timers, and wrappers pass every call straight on.
  kResting,  // The same, but they count their visits, and a slow timer tells them when to go on.
  kSampling,
};

// What the runtime could not do since the launcher came. It never prints: the launcher explains.
struct Health {
  Relaxed<std::int32_t> programs_started;  // By exec or spawn ...
  Relaxed<std::int32_t> programs_joined;   // ... and those of them that the runtime was loaded into.
  Relaxed<std::uint32_t> threads;
  Relaxed<std::uint32_t> timer_threads;  // Were refused a perf event.
  Relaxed<std::uint32_t> unsampled_threads;
  Relaxed<std::uint32_t> failed_breakpoints;
  Relaxed<std::uint32_t> restless_threads;  // Switch so often that the profiler's cost at each switch shows.
  Relaxed<std::uint32_t> brief_spinners;    // Spin for less than a sample at a time.
  Relaxed<std::uint32_t> lock_fights;       // A thread met held locks too often for them to be accounted for.
  Relaxed<std::uint64_t> brief_lock_waits;  // A thread slept at a held lock for little longer than a wake takes.
  Relaxed<std::uint64_t> lost_switch_records;
  Relaxed<int> perf_error;
};

// A lossy set: a new key may evict an old one, which its owner then adds again.
template <std::size_t kSize>
struct KeySet {
  Relaxed<std::uint64_t> keys[kSize];

  bool contains(std::uint64_t key) const {
    return keys[key % kSize].get() == key || keys[(key >> 32) % kSize].get() == key;
  }
  void clear() {
    for (Relaxed<std::uint64_t>& key : keys) key.set(0);
  }
  void add(std::uint64_t key) {
    if (!contains(key)) keys[(keys[key % kSize].get() == 0 ? key : key >> 32) % kSize].set(key);
  }
};

constexpr std::uint64_t thread_key(int id) { return delay::mix(delay::mix(static_cast<std::uint64_t>(id), 1), 1); }

struct Ledger {
  static constexpr std::size_t kRecentProcesses = 4096;

  Relaxed<Attention> attention;
  Relaxed<std::uint32_t> arrivals;  // Counts the ends of dormancy ...
  Relaxed<std::uint32_t> wakings;   // ... and those of rests too.
  Relaxed<Flag> is_ending;          // Orders::awaited_process is waiting at its exit.
  JobCard job_card;
  delay::WorldClock clock;
  alignas(64) Relaxed<Duration> paused;  // Summed over threads. Kept only where Orders::counts_pauses says so.
  alignas(64) Relaxed<std::uint64_t> paced_wakes;  // Wakes at a beat of a fixed real-time schedule.
  Relaxed<Instant> last_signal_sent;
  Relaxed<Instant> last_exit;                           // Of a process.
  alignas(64) Relaxed<delay::SliceId> abandoned_slice;  // Nothing is earned or owed in it any more.
  alignas(64) Relaxed<ThreadName> inline_waiters[16];   // Those that ask where they wait. The launcher clears them.
  alignas(64) Relaxed<Duration> usual_lateness;         // How long recent samples took to arrive.
  alignas(64) Health health;
  Relaxed<std::uint32_t> processes;
  Relaxed<std::uint32_t> sandboxed_processes;  // Installed a seccomp filter.
  Relaxed<int> process_ids[kRecentProcesses];  // Indexed by `processes`, wrapping.
  KeySet<32768> endpoints;                     // Ends of pipes and sockets that the run's own processes use.
  KeySet<32768> known_threads;                 // By thread_key().
  KeySet<4096> invited_threads;                // Those that have answered, where short threads do not crowd them out.
  loader::ModuleTable modules;
  SampleQueue samples;
  Points points;

  void stamp(Point& point, Instant now, Instant virtual_time, std::uint64_t visits, int thread = 0) {
    if (point.stamps.wants(now, visits))
      point.stamps.add({visits, now, virtual_time, clock.target_time(), paced_wakes.get(), thread});
  }

  // Notices visits that were not announced, a moment after them.
  void notice_silent_points(Instant now, Instant virtual_time) {
    const std::size_t end = std::min<std::size_t>(points.silent_end.get(), Points::kCapacity);
    for (std::size_t i = 0; i < end; ++i) {
      Point& point = points.all[i];
      if (!point.silent.get()) continue;
      if (point.is_latency) point.notice_requests(virtual_time);
      stamp(point, now, virtual_time, point.visits.count.get());
    }
  }
};

}  // namespace causal::protocol
