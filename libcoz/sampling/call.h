// The accounting around one call that may block or wake.
//
// A Call has no destructor: exceptions, cancellation and longjmp pass through wrappers, and the thread notices later
// that the call was left.
#pragma once

#include "sampling/settle.h"

namespace causal::runtime {

// Where a wrapper was called from.
struct Caller {
  const void* return_address;
  const void* frame;
};

#define CAUSAL_CALLER (::causal::runtime::Caller{__builtin_return_address(0), __builtin_frame_address(0)})

inline bool is_skipping(const Thread& thread, Frequent kind) {
  return thread.throttles[static_cast<int>(kind)].ticks_to_skip > 0;
}

// Counts one call of a kind that need not be accounted for if it comes too often.
void count_frequent(Thread& thread, Frequent kind);

// Ends a stretch and begins the next, for a call that cannot block. It may wake another thread.
void cross(const Caller& caller, Frequent kind);

class Call {
 public:
  enum class Expect : std::uint8_t { kAnything, kOutsideWait, kSpin };

  // Settles. False if the thread is not sampled or is inside another call; then nothing else may be called.
  bool begin(const Caller& caller, Expect expect = Expect::kAnything);
  // For a call that was not announced and turned out to block.
  bool begin_late(const Caller& caller);

  // In a signal handler that has found the thread just after a system call. It stands for `begin` and `end`.
  // Only the thread's latest wait can have been this call's. `registers` must last until `finish`.
  bool end_unannounced(const unwind::Registers& registers);

  // Stops the clock. False if the call has been given up on; then `finish` must not be called.
  bool end();
  bool blocked() const { return time_.blocked > 0ns; }
  Duration blocked_for() const { return time_.blocked; }
  Thread& thread() const { return *thread_; }
  Instant began() const { return began_; }

  // That much of the blocking was a wait for another thread, whatever the rest was.
  void waited_for_peer(Duration time);

  // With kNone, any blocking was a wait for another thread of the run.
  void finish(session::WaitClass wait);
  // What `finish` does before it pays and after, for a caller that pays in its own way.
  void account_for(session::WaitClass wait);
  void resume() { runtime::resume(*thread_, site_); }

 private:
  void charge(Duration time, session::WaitClass wait);

  Thread* thread_;
  const void* frame_;
  delay::Site site_;
  Instant began_;
  delay::CallTime time_;
  const unwind::Registers* registers_ = nullptr;
};

}  // namespace causal::runtime
