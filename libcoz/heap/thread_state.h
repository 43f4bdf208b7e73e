// What a thread needs in order to record without meeting other threads.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "heap/segments.h"
#include "heap/stack_memo.h"
#include "heap/word_map.h"
#include "unwind/stack_walker.h"

namespace causal::heap {

struct ThreadState {
  pid_t owner;
  ThreadState* next;
  unwind::StackBounds bounds;
  std::uint64_t random;
  std::atomic<std::int64_t> footprint;  // What it has allocated less what it has freed, as the allocator counts.
  std::uint32_t unloads_seen;
  std::uint32_t walks;
  StackMemo* memo;          // Null until the thread has walked often.
  WordMap tallies_by_hash;  // Of a stack's run-time addresses.
  WordMap tallies_by_stack;
  WordMap dead_ends;                          // Addresses beyond which no walker can go.
  std::array<std::uintptr_t, 256> addresses;  // Here, since the thread's own stack may be small.

  // After a library is unloaded, its addresses may come to mean other code.
  void forget_stacks(PrivateMemory& memory);
};

// A new thread takes over the state of one that has ended, tallies and all. Threads allocate and free until their
// very last instruction, after every destructor has run, so only the kernel is asked whether one has ended.
// Ready when zeroed, and thread-safe.
class ThreadStates {
 public:
  // For the calling thread. Null if there is no memory.
  ThreadState* acquire(PrivateMemory& memory);

  std::int64_t total_footprint() const;

 private:
  ThreadState* find_abandoned();

  SpinLock lock_;
  std::atomic<ThreadState*> first_;
  ThreadState* next_to_check_;
};

}  // namespace causal::heap
